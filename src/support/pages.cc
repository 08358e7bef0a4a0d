#include "support/pages.h"

#include <cstdint>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace guideway {

#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)

void prepare_pages(void* memory, std::size_t bytes) noexcept {
  const auto advise_whole_units = [&](std::size_t unit, int advice) {
    const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(memory)) % unit;
    if (bytes < skipped + unit) return;
    madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / unit * unit, advice);
  };
  advise_whole_units(std::size_t{2} << 20, MADV_HUGEPAGE);
  advise_whole_units(std::size_t{64} << 10, MADV_POPULATE_WRITE);
}

#else

void prepare_pages(void* /*memory*/, std::size_t /*bytes*/) noexcept {}

#endif

void release_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef __linux__
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, memory, bytes) == nullptr) return;
  madvise(memory, bytes / page * page, MADV_DONTNEED);
#endif
}

}  // namespace guideway

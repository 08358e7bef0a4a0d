#include "support/arena.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <algorithm>

#include "support/memory_account.h"
#include "support/work.h"

namespace guideway {
namespace {

// Allocators keep a heap for each thread, and each heap stays at its peak. So that their sum does
// not far outgrow the cache's budget, a large arena hands its pages back to the system.
constexpr std::size_t kLargeArena = std::size_t{2} << 20;

void release_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) {
#ifdef __linux__
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, start, size) == nullptr) return;
  madvise(start, size / page * page, MADV_DONTNEED);
#endif
}

}  // namespace

Arena::~Arena() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->previous) {
    cleanup->destroy(cleanup->object);
  }
  while (blocks_ != nullptr) {
    Block* block = std::exchange(blocks_, blocks_->previous);
    if (bytes_ > kLargeArena) release_pages(block, block->size);
    ::operator delete(block);
  }
  if (gauge_ != nullptr) {
    gauge_->fetch_sub(bytes_, std::memory_order_relaxed);
  } else if (bytes_ != 0) {
    refund_bytes(bytes_);
  }
}

void Arena::add_block(std::size_t least) {
  // Blocks stay below the size at which allocators map fresh pages, so that they are recycled.
  constexpr std::size_t kSmallest = std::size_t{8} << 10;
  constexpr std::size_t kLargest = std::size_t{100} << 10;
  const std::size_t size = std::max(least + sizeof(Block), std::clamp(bytes_, kSmallest, kLargest));
  spend_bytes(size);
  auto* start = static_cast<std::byte*>(::operator new(size));
  blocks_ = new (start) Block{blocks_, size};
  free_ = start + sizeof(Block);
  room_ = size - sizeof(Block);
  mark_unusable(free_, room_);
  bytes_ += size;
  if (gauge_ == nullptr) return;
  MemoryScope::add(size);
  gauge_->fetch_add(size, std::memory_order_relaxed);
}

}  // namespace guideway

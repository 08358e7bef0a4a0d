#pragma once

#include <atomic>
#include <cstdint>

namespace guideway {

// A number that is not zero, and that no other call in this process gives.
inline std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace guideway

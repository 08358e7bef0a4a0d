#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "support/work.h"

namespace guideway {

// For a container that the input can make large. Its memory counts towards constraint_bytes, so any
// call that grows it may throw limit_exceeded.
template <typename T>
struct Metered {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  Metered() = default;
  template <typename Other>
  Metered(const Metered<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) {
    spend_bytes(bytes_of(count));
    return std::allocator<T>().allocate(count);
  }

  void deallocate(T* first, std::size_t count) noexcept {
    refund_bytes(bytes_of(count));
    std::allocator<T>().deallocate(first, count);
  }

  bool operator==(const Metered&) const = default;

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  static std::size_t bytes_of(std::size_t count) { return count * sizeof(T); }
};

template <typename T>
using MeteredVector = std::vector<T, Metered<T>>;

}  // namespace guideway

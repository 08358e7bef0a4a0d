#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace guideway {

// A borrowed run of contiguous elements. It stands in for std::span, which C++17 lacks.
template <typename T>
class Span {
 public:
  constexpr Span() noexcept = default;
  constexpr Span(T* data, std::size_t size) noexcept : data_(data), size_(size) {}

  // From a vector, an array, a std::span or another Span.
  template <
      typename Container,
      typename Element = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>,
      typename = std::enable_if_t<std::is_same_v<T, Element> || std::is_same_v<T, const Element>>>
  constexpr Span(Container&& container) noexcept  // NOLINT: implicit, as std::span's is
      : data_(std::data(container)), size_(std::size(container)) {}

  constexpr T* data() const noexcept { return data_; }
  constexpr std::size_t size() const noexcept { return size_; }
  constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr T* begin() const noexcept { return data_; }
  constexpr T* end() const noexcept { return data_ + size_; }
  constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace guideway

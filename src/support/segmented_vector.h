#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include "support/check.h"

namespace guideway {

// A vector that grows without copying, in segments that double, and keeps them when it shrinks.
// The outputs of a batch grow in step, and would otherwise all copy their histories at once.
template <typename T>
class SegmentedVector {
 public:
  SegmentedVector() = default;
  SegmentedVector(const SegmentedVector& other) {
    for (std::size_t i = 0; i < other.size_; ++i) push_back(other[i]);
  }
  SegmentedVector(SegmentedVector&&) noexcept = default;
  SegmentedVector& operator=(const SegmentedVector&) = delete;
  SegmentedVector& operator=(SegmentedVector&&) noexcept = default;
  ~SegmentedVector() = default;

  std::size_t size() const { return size_; }
  const T& operator[](std::size_t i) const { return segments_[segment_of(i)][offset_of(i)]; }
  T& operator[](std::size_t i) { return segments_[segment_of(i)][offset_of(i)]; }

  void push_back(const T& item) {
    const std::size_t number = segment_of(size_);
    if (number == segments_.size()) segments_.emplace_back();
    std::vector<T>& segment = segments_[number];
    if (offset_of(size_) < segment.size()) {
      segment[offset_of(size_)] = item;
    } else {
      if (segment.empty()) segment.reserve(kFirst << number);
      segment.push_back(item);
    }
    ++size_;
  }

  void truncate(std::size_t size) {
    GUIDEWAY_DCHECK(size <= size_);
    size_ = size;
  }

 private:
  static constexpr std::size_t kFirst = 128;

  static std::size_t segment_of(std::size_t i) { return std::bit_width(i / kFirst + 1) - 1; }
  static std::size_t offset_of(std::size_t i) { return i + kFirst - (kFirst << segment_of(i)); }

  std::vector<std::vector<T>> segments_;
  std::size_t size_ = 0;
};

}  // namespace guideway

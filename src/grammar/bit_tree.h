#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "support/arena.h"
#include "support/check.h"

namespace guideway::grammar {

// A persistent set of numbers below a bound, as a tree of bitmaps. A copy shares the original's
// nodes, and a change copies only the path to one leaf, so each of a long run of similar sets is
// cheap.
//
// A set changes in place the nodes that it made itself. So it may be changed only until it is first
// copied, or the copy would change with it. Nodes lie in an arena, and the calls that take the
// arena need its lock. A set that is no longer changed may be read without one.
class BitTree {
 public:
  static BitTree* empty(Arena& arena, std::uint32_t bound);
  BitTree* copy(Arena& arena) const;

  void assign(Arena& arena, std::uint32_t number, bool is_member);

  std::uint32_t size() const { return size_; }
  bool has(std::uint32_t number) const { return has_any(number, number + 1); }

  // Whether it has a number in [first, end). The range must not be empty.
  bool has_any(std::uint32_t first, std::uint32_t end) const {
    GUIDEWAY_DCHECK(first < end && end <= std::uint64_t{kWidth} << shift_);
    if (shift_ != kWordShift) return any_part_has(first, end);
    const std::uint32_t last = end - 1;
    std::uint64_t word = bits[first / 64] & (~std::uint64_t{0} << (first % 64));
    for (std::uint32_t i = first / 64; i < last / 64; word = bits[++i]) {
      if (word != 0) return true;
    }
    return word << (63 - last % 64) != 0;
  }

  // Calls visit(number), in order, for each that is in just one of two sets with the same bound.
  // Null is an empty set. What the two share is not looked at.
  template <typename Visit>
  static void for_each_difference(const BitTree* a, const BitTree* b, Visit&& visit,
                                  std::uint32_t offset = 0) {
    if (a == b) return;
    GUIDEWAY_DCHECK(a == nullptr || b == nullptr || a->shift_ == b->shift_);
    const std::uint32_t shift = (a != nullptr ? a : b)->shift_;
    for (std::uint32_t i = 0; i < kWidth; ++i) {
      const std::uint32_t first = offset + (i << shift);
      if (shift != kWordShift) {
        for_each_difference(part_of(a, i), part_of(b, i), visit, first);
        continue;
      }
      for (std::uint64_t bits = word_of(a, i) ^ word_of(b, i); bits != 0; bits &= bits - 1) {
        visit(first + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    }
  }

 private:
  static constexpr std::uint32_t kWidthShift = 2;
  static constexpr std::uint32_t kWidth = 1U << kWidthShift;
  static constexpr std::uint32_t kWordShift = 6;

  static BitTree* node(Arena& arena, std::uint32_t shift);
  static const BitTree* part_of(const BitTree* tree, std::uint32_t i) {
    return tree != nullptr ? tree->parts[i] : nullptr;
  }
  static std::uint64_t word_of(const BitTree* tree, std::uint32_t i) {
    return tree != nullptr ? tree->bits[i] : 0;
  }

  bool any_part_has(std::uint32_t first, std::uint32_t end) const;

  union {
    std::array<std::uint64_t, kWidth> bits = {};  // In a leaf.
    std::array<BitTree*, kWidth> parts;           // Elsewhere. A null one is empty.
  };
  std::uint16_t shift_ = kWordShift;  // Each word or part covers 1 << shift_ numbers.
  mutable bool was_copied_ = false;   // Set only for debug checks.
  std::uint32_t size_ = 0;
  const BitTree* owner_ = nullptr;  // The set that may change this node in place.
};

}  // namespace guideway::grammar

#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace guideway::regular {

struct CharRange {
  char32_t first;
  char32_t last;  // Inclusive.
  bool operator==(const CharRange&) const = default;
};

// A set of Unicode scalar values, interned in a Store. It never holds a surrogate.
struct CharSet {
  std::span<const CharRange> ranges;   // Sorted, and neither overlapping nor adjacent.
  std::array<std::uint64_t, 2> ascii;  // The members below 128 once more, as bits.

  bool contains(char32_t c) const;
};

}  // namespace guideway::regular

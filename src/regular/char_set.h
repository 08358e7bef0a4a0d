#pragma once

#include <algorithm>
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
  std::uint64_t hash;                  // Of the members, so the same in every run.

  bool contains(char32_t c) const {
    if (c < 128) return ((ascii[c / 64] >> (c % 64)) & 1) != 0;
    const auto range = std::ranges::lower_bound(ranges, c, {}, &CharRange::last);
    return range != ranges.end() && range->first <= c;
  }

  std::uint32_t size() const {
    std::uint32_t total = 0;
    for (const CharRange& range : ranges) total += range.last - range.first + 1;
    return total;
  }
};

}  // namespace guideway::regular

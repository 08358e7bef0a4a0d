#pragma once

#include <algorithm>
#include <cstdint>

#include "regular/store.h"

namespace guideway::regular {

// An inclusive range of lengths or counts. A `max` of kUnbounded means no limit.
struct Interval {
  std::uint32_t min;
  std::uint32_t max;

  bool operator==(const Interval&) const = default;
  bool empty() const { return min > max; }
  bool contains(std::uint32_t n) const { return min <= n && n <= max; }
  bool contains(Interval other) const { return min <= other.min && other.max <= max; }
  // Whether the two make one interval between them.
  bool touches(Interval other) const {
    return min <= std::uint64_t{other.max} + 1 && other.min <= std::uint64_t{max} + 1;
  }
};

inline constexpr Interval kNoLengths{kUnbounded, 0};
inline constexpr Interval kAllLengths{0, kUnbounded};

inline Interval overlap(Interval a, Interval b) {
  return {std::max(a.min, b.min), std::min(a.max, b.max)};
}
inline Interval hull(Interval a, Interval b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

// What an expression's form tells about its language, at a constant cost for each operand. Apart
// from `nullable`, which is exact, a flag that is not set says nothing.
struct Facts {
  Interval lengths = kAllLengths;  // Every match has a length in here.
  Interval attained = kNoLengths;  // There is a match of every length in here.
  // As in the pumping lemma: if a prefix has a completion that is longer than this, it also has a
  // shorter one, which is shorter by at most this.
  std::uint32_t pumping_length = kUnbounded;
  std::uint32_t shortest = kUnbounded;  // Some match is no longer than this.
  std::uint32_t rest = kUnbounded;      // Nor is some completion of each prefix that is not empty.
  // The most characters that any of its finite counts stands for: 12 for (abc){2,4}x*.
  std::uint32_t counted_length = 0;
  // The least upper bound of its far counts (see far_count()), or kUnbounded if it has none. Zero
  // if one is where a change of its bound could not be followed through derivatives.
  std::uint32_t far_count = kUnbounded;
  // The most characters before its own start that it looks at.
  std::uint32_t lookbehind = 0;

  bool nullable : 1 = false;      // As the outermost expression, it matches "".
  bool skippable : 1 = false;     // It matches "" in every context.
  bool inhabited : 1 = false;     // It matches something in every context.
  bool min_attained : 1 = false;  // There is a match of length lengths.min.
  bool max_attained : 1 = false;  // The same for lengths.max; if unbounded, ever longer matches.
  bool open_ended : 1 = false;    // Every prefix of a match starts endlessly many.
  bool any_prefix : 1 = false;    // Every text starts a match, as with .*word.
  bool any_suffix : 1 = false;    // A match with any text after it is a match, as with word.*.
  // A completion stays one if each of its characters is swapped for some plain one.
  bool is_plain : 1 = false;
  bool looks_ahead : 1 = false;
  bool looks_behind : 1 = false;
  bool has_quote : 1 = false;  // One is among its parts, at any depth.

  bool looks_around() const { return looks_ahead || looks_behind; }
  std::uint32_t completion_bound() const {
    return std::min(std::max(shortest, rest), pumping_length);
  }
  bool finite() const { return lengths.max != kUnbounded; }
  bool infinite() const { return !finite() && max_attained; }
};

// The facts of an expression whose other fields are filled in.
Facts deduce_facts(const Expr& expr);

}  // namespace guideway::regular

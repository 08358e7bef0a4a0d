#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/arena.h"

namespace guideway::number {

// The exact value 0.digits * 10^magnitude. The digits neither start nor end with a zero, so equal
// values have equal fields. Zero has no digits and no sign.
struct Decimal {
  std::string_view digits;
  std::int64_t magnitude = 0;
  bool negative = false;

  bool is_zero() const { return digits.empty(); }
  // The power of ten that the last digit counts.
  std::int64_t last_place() const { return magnitude - std::ssize(digits); }
  bool is_integer() const { return last_place() >= 0; }
  Decimal operator-() const { return {digits, magnitude, !negative && !is_zero()}; }

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;
};

// Greater than anything that parse_decimal() returns.
inline constexpr Decimal kInfinity{"1", std::int64_t{1} << 61};

// The values between two ends, each of which is left out if it is open.
struct Range {
  Decimal low;
  Decimal high;
  bool low_open = false;
  bool high_open = false;

  bool is_empty() const { return low_open || high_open ? low >= high : low > high; }
  bool holds_zero() const;
  // The absolute values of the members with this sign.
  Range side(bool negative) const;
};

// Throws a syntax error unless the text is a JSON number. The result refers to `text` or `arena`.
// Exponents saturate at 10^17.
Decimal parse_decimal(std::string_view text, Arena& arena);

// Whether a JSON number has neither a fraction nor an exponent.
inline bool is_plain(std::string_view text) { return text.find_first_of(".eE") == text.npos; }

// An integer as plain digits.
std::string plain_text(const Decimal& value);

// The nearest integer above, or below, a value that is not negative; the value itself if it is an
// integer and the end is not `open`. Each takes time in proportion to the magnitude. There must be
// an integer below that is not negative.
Decimal round_up(const Decimal& value, bool open, Arena& arena);
Decimal round_down(const Decimal& value, bool open, Arena& arena);

// The nearest double, which may be zero or infinite.
double to_double(const Decimal& value);

// The shortest decimal that reads as `value`, or kInfinity with its sign.
Decimal from_double(double value, Arena& arena);

}  // namespace guideway::number

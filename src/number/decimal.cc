#include "number/decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "guideway/error.h"
#include "support/text.h"

namespace guideway::number {
namespace {

constexpr std::int64_t kLargestExponent = 100'000'000'000'000'000;

// Removes the first byte of `text` if it is one of `choices`.
bool take(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text.front()) == choices.npos) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// 0.digits * 10^magnitude, for digits that may start or end with zeros.
Decimal trimmed(std::string_view digits, std::int64_t magnitude) {
  const std::size_t first = digits.find_first_not_of('0');
  if (first == digits.npos) return {};
  return {digits.substr(first, digits.find_last_not_of('0') + 1 - first),
          magnitude - static_cast<std::int64_t>(first)};
}

// The integer part of a value that is not negative, plus or minus one.
Decimal step_integer_part(const Decimal& value, bool up, Arena& arena) {
  const auto size = static_cast<std::size_t>(std::max<std::int64_t>(value.magnitude, 0));
  const std::span<char> digits = arena.array<char>(size + 1);
  std::ranges::fill(digits, '0');
  std::ranges::copy(value.digits.substr(0, size), digits.begin() + 1);
  std::size_t i = size;
  for (; digits[i] == (up ? '9' : '0'); --i) digits[i] = up ? '0' : '9';
  digits[i] = static_cast<char>(digits[i] + (up ? 1 : -1));
  return trimmed({digits.data(), digits.size()}, std::ssize(digits));
}

}  // namespace

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (negative != other.negative) return other.negative <=> negative;
  if (is_zero() || other.is_zero()) return other.is_zero() <=> is_zero();
  const auto order =
      magnitude != other.magnitude ? magnitude <=> other.magnitude : digits <=> other.digits;
  return negative ? 0 <=> order : order;
}

bool Range::holds_zero() const {
  return (low.is_zero() ? !low_open : low.negative) &&
         (high.is_zero() ? !high_open : !high.negative);
}

Range Range::side(bool negative) const {
  const Range range = negative ? Range{-high, -low, high_open, low_open} : *this;
  return range.low > Decimal() ? range : Range{{}, range.high, true, range.high_open};
}

Decimal parse_decimal(std::string_view text, Arena& arena) {
  std::string_view rest = text;
  const bool negative = take(rest, "-");
  const std::string_view whole = take_digits(rest);
  bool valid = whole.size() == 1 || (!whole.empty() && whole.front() != '0');
  std::string_view digits = whole;
  if (take(rest, ".")) {
    const std::string_view fraction = take_digits(rest);
    valid = valid && !fraction.empty();
    const std::span<char> joined = arena.array<char>(whole.size() + fraction.size());
    std::ranges::copy(fraction, std::ranges::copy(whole, joined.begin()).out);
    digits = {joined.data(), joined.size()};
  }
  std::int64_t exponent = 0;
  if (take(rest, "eE")) {
    const bool down = rest.starts_with('-');
    take(rest, "+-");
    const std::string_view written = take_digits(rest);
    valid = valid && !written.empty();
    for (const char c : written) exponent = std::min(exponent * 10 + (c - '0'), kLargestExponent);
    if (down) exponent = -exponent;
  }
  if (!valid || !rest.empty()) throw Error(ErrorCode::syntax, quote(text) + " is not a number");
  const Decimal value = trimmed(digits, std::ssize(whole) + exponent);
  return negative ? -value : value;
}

std::string plain_text(const Decimal& value) {
  if (value.is_zero()) return "0";
  std::string text(value.negative ? "-" : "");
  text.append(value.digits).append(static_cast<std::size_t>(value.last_place()), '0');
  return text;
}

Decimal round_up(const Decimal& value, bool open, Arena& arena) {
  return value.is_integer() && !open ? value : step_integer_part(value, true, arena);
}

Decimal round_down(const Decimal& value, bool open, Arena& arena) {
  if (value.is_integer()) return open ? step_integer_part(value, false, arena) : value;
  if (value.magnitude <= 0) return {};
  return trimmed(value.digits.substr(0, static_cast<std::size_t>(value.magnitude)),
                 value.magnitude);
}

double to_double(const Decimal& value) {
  if (value.is_zero()) return 0;
  const std::string text = std::string(value.digits) + 'e' + std::to_string(value.last_place());
  // from_chars leaves this in place when the value is out of range.
  double result = value.magnitude > 0 ? std::numeric_limits<double>::infinity() : 0;
  if (std::abs(value.magnitude) < 400) std::from_chars(text.data(), &text.back() + 1, result);
  return value.negative ? -result : result;
}

Decimal from_double(double value, Arena& arena) {
  if (std::isinf(value)) return value < 0 ? -kInfinity : kInfinity;
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific)
          .ptr;
  return parse_decimal(arena.copy_text({text.data(), end}), arena);
}

}  // namespace guideway::number

#include "number/text.h"

#include <charconv>
#include <limits>

namespace guideway::number {
namespace {

std::string canonical_text(const Decimal& value) {
  if (value.is_zero()) return "0";
  std::string result(value.negative ? "-" : "");
  result += value.digits;
  if (value.last_place() != 0) result.append("e").append(std::to_string(value.last_place()));
  return result;
}

}  // namespace

std::strong_ordering compare(std::string_view a, std::string_view b) {
  Arena arena;
  const Decimal first = parse_decimal(a, arena);
  return first <=> parse_decimal(b, arena);
}

std::string canonical(std::string_view text) {
  Arena arena;
  return canonical_text(parse_decimal(text, arena));
}

std::string short_text(const Decimal& value) {
  return value.is_integer() ? plain_text(value) : canonical_text(value);
}

bool is_integer(std::string_view text) {
  Arena arena;
  return parse_decimal(text, arena).is_integer();
}

std::optional<std::uint64_t> read_count(std::string_view text) {
  Arena arena;
  const Decimal value = parse_decimal(text, arena);
  if (value.negative || !value.is_integer()) return std::nullopt;
  // from_chars leaves this in place when the value is out of range.
  std::uint64_t count = std::numeric_limits<std::uint64_t>::max();
  if (value.magnitude <= std::numeric_limits<std::uint64_t>::digits10 + 1) {
    const std::string digits = plain_text(value);
    std::from_chars(digits.data(), digits.data() + digits.size(), count);
  }
  return count;
}

}  // namespace guideway::number

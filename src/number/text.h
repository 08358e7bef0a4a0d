#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "number/decimal.h"

// Exact questions about JSON number text. Each throws a syntax error for any other text.
namespace guideway::number {

// Orders two numbers by value.
std::strong_ordering compare(std::string_view a, std::string_view b);

// A JSON number that is the same text for equal values, such as "25e-1" for "2.50".
std::string canonical(std::string_view text);

// The same for a value of a modest magnitude, but that an integer is plain digits.
std::string short_text(const Decimal& value);

// Whether the value is whole, as those of "2.0" and "1e2" are.
bool is_integer(std::string_view text);

// The value if it is whole and not negative, or UINT64_MAX if it is also larger than that.
std::optional<std::uint64_t> read_count(std::string_view text);

}  // namespace guideway::number

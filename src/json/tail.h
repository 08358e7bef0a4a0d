#pragma once

#include <string_view>

namespace guideway::json {

// The last value in a text that ends with a well-formed one, or with whitespace after one. It reads
// backwards, in time proportional to that value.
std::string_view last_value(std::string_view text);

// The string, array or object that a text starts with, going by its quotes and brackets alone.
// Empty if it starts with none, or that one is not closed.
std::string_view first_value(std::string_view text);

}  // namespace guideway::json

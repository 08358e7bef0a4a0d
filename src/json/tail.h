#pragma once

#include <string_view>

namespace guideway::json {

// The last value in a text that ends with a well-formed one, or with whitespace after one. It reads
// backwards, in time proportional to that value.
std::string_view last_value(std::string_view text);

}  // namespace guideway::json

#pragma once

#include <string_view>

namespace guideway::lark {

// The regex of a terminal of Lark's `common` library. Empty if there is none of that name.
std::string_view common_terminal(std::string_view name);

}  // namespace guideway::lark

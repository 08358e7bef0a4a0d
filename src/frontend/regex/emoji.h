#pragma once

#include <optional>
#include <string_view>

#include "frontend/regex/unicode.h"

namespace guideway::regex {

// The members of one of Unicode's emoji properties, which RE2 lacks, by its long or short name.
std::optional<Ranges> emoji_property(std::string_view name);

}  // namespace guideway::regex

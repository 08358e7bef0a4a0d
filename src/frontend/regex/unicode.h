#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "regular/char_set.h"

namespace guideway::regex {

using Ranges = std::vector<regular::CharRange>;

// But for emoji, Unicode data comes from RE2, which publishes none of its tables: it is read off by
// running RE2's matcher over the characters. Any thread may call these.

// The members of what stands between the braces of \p{...}, if it is known. The first use of a
// property in a process takes a few milliseconds.
std::optional<Ranges> unicode_property(std::string_view name);

// What \w is in Rust: letters, marks, decimal digits, connectors such as the underscore, and
// joiners.
const Ranges& unicode_word_chars();

// Adds every character that has the same simple case folding as a member.
void add_other_cases(Ranges& ranges);

}  // namespace guideway::regex

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/style/style.h"

namespace guideway::agent {

// A style of a structural tag's json_schema: the `parameter` and `values` of a built-in format,
// with the white space that XGrammar allows, and without the spellings that engines' parsers
// misread.
struct TagStyle {
  std::string parameter;
  style::ValueTemplates values;
  std::vector<std::string> reserved;  // Engines' parsers would end a value at these, even in JSON.
  bool has_brackets = false;          // The outermost object is written as those inside it are.
};

// Nothing if there is no such style. A compact one has no line breaks around its strings.
std::optional<TagStyle> tag_style(std::string_view name, bool is_compact);

}  // namespace guideway::agent

#pragma once

#include <map>
#include <string>
#include <string_view>

#include "frontend/agent/field.h"

namespace guideway::agent {

struct Tool {
  Field name;
  Field parameters;  // A schema.
};

using ToolList = std::map<std::string_view, Tool>;

// Reads an OpenAI `tools` array, as Chat Completions or as Responses writes it.
ToolList read_tool_list(std::string_view text, const Limits& limits);

}  // namespace guideway::agent

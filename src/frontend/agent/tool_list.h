#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/agent/field.h"
#include "frontend/agent/format.h"
#include "frontend/agent/sources.h"
#include "frontend/style/match.h"

namespace guideway::agent {

// Engines show a model a `custom` tool as a function with this one parameter, a string.
inline constexpr std::string_view kInputKey = "input";

struct Tool {
  Field name;
  Field parameters;  // A schema.
  bool is_strict = false;
  bool is_built_in = false;
  std::string_view space = {};  // The name of its namespace, if it is in one.
  // The grammar of a `custom` tool's input, if it has one.
  std::optional<Field> grammar = {};
  TextFrontend frontend = nullptr;
};

struct ToolList {
  std::vector<Tool> tools;
  // Each name that a model may write in a format, with the index of its tool. A tool in a namespace
  // has several, as engines differ in which they show.
  style::Meanings::Names names;
  std::vector<Unenforced> notes;
};

// Reads a list of tools as OpenAI, Anthropic, Gemini or MCP write it.
ToolList read_tool_list(std::string_view text, const Format& format, const Limits& limits);

// How a tool's arguments are written, as ${arguments} or as ${parameters}.
Notation notation_of(const Format& format, style::Placeholder arguments, bool is_strict,
                     const JsonSchemaOptions& options);

}  // namespace guideway::agent

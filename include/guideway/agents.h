#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/json_options.h"
#include "guideway/token.h"

// Options and results for reasoning and tool calls. docs/agents.md describes the templates.
namespace guideway {

enum class Thinking {
  off,       // The output has no thinking block.
  optional,  // It may start with one.
  required,  // It must start with one.
  started,   // It starts inside one, which the prompt has opened.
};

struct ReasoningOptions {
  // A template with ${text}.
  std::string format = "<think>${text}</think>${space}";
  Thinking thinking = Thinking::optional;
  // The most tokens between the block's markers.
  std::optional<std::size_t> max_tokens = {};
};

// How a model writes its turn. In every text here, the name of a control token stands for that
// token as well as for its spelling.
struct ToolFormat {
  // A built-in format. Throws Error unless the name is one of names().
  static ToolFormat named(std::string_view name);
  static std::vector<std::string> names();

  // Free text holds none of these. Calls that follow free text must start with one.
  std::vector<std::string> triggers = {};
  // The calls are `begin`, one or more of `calls` with `separator` between them, and `end`.
  std::string begin = {};
  // Templates with ${name} or ${json_name}, and then ${arguments} or ${parameters}.
  std::vector<std::string> calls = {};
  std::string separator = {};
  std::string end = {};
  // Whether a turn can have several calls.
  bool parallel = true;
  // One of the ${parameters}: a template with ${key} and ${value}.
  std::string parameter = {};
  // Templates with ${text}: a turn with no calls, the text before calls, and the thinking block,
  // which is empty if the model has none.
  std::string answer = "${text}";
  std::string preamble = "${text}";
  std::string reasoning = {};
  // Control tokens, one of which may end the turn whether or not it is a stop token.
  std::vector<std::string> stops = {};
  // The ids of control tokens, for vocabularies that lack their names.
  std::map<std::string, TokenId> token_ids = {};
};

enum class ToolChoice {
  automatic,  // Free text, and then any calls.
  required,   // Calls alone.
  none,       // Free text alone.
  function,   // One call, of ToolOptions::function.
};

struct ToolOptions {
  ToolOptions() { arguments.key_order = KeyOrder::any; }

  ToolChoice tool_choice = ToolChoice::automatic;
  std::string function;
  bool parallel = true;
  Thinking thinking = Thinking::optional;
  std::optional<std::size_t> max_thinking_tokens;
  JsonSchemaOptions arguments;
};

struct ToolCall {
  std::string name;
  std::string arguments;  // A JSON object.
  std::string id;         // Empty unless the model wrote one.
};

// A finished turn. Its texts are as the model wrote them, white space included.
struct Reply {
  std::string reasoning;
  std::string content;
  std::vector<ToolCall> calls;
};

}  // namespace guideway

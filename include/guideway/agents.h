#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/json_options.h"
#include "guideway/span.h"
#include "guideway/token.h"

// Options and results for reasoning and tool calls. docs/formats.md describes the templates.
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

// How a model writes its turn. In every text here, the name of an added or control token stands for
// that token.
struct ToolFormat {
  // A built-in format. Throws Error unless the name is one of names(), or an engine's name for one.
  static ToolFormat named(std::string_view name);
  static std::vector<std::string> names();

  // Templates of what free text may not hold. Calls that follow free text must start with one.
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
  // How the ${value} of a parameter is written: templates for each type, and for what lies inside
  // arrays and objects. By default a string is written as it is, and any other value as JSON.
  std::map<std::string, std::vector<std::string>> values = {};
  // What the model writes before the name of a function that is in no namespace.
  std::string function_prefix = {};
  // Whether free text may also come between and after the calls.
  bool text_after_calls = false;
  // Whether a turn may have several thinking blocks in a row.
  bool repeats_reasoning = false;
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
  // If set, only these tools may be called. The name of a namespace stands for all that are in it.
  std::optional<std::vector<std::string>> allowed_tools;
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

// More of one part of a Reply. Its text is UTF-8, and is not empty.
struct ReplyDelta {
  enum class Kind {
    reasoning,
    content,
    name,  // A new call, with the whole of its name.
    id,    // The whole of a call's id.
    arguments,
  };

  Kind kind = Kind::content;
  std::string text;
  std::size_t call = 0;  // For the last three kinds: the call's index in the reply.
};

// Takes a turn apart as it arrives. Each call returns what has become certain, and holds back any
// text that may yet be the start of a marker. Use it from one thread at a time.
//
// A call throws Error if the output leaves its format or names an unknown tool, and then leaves the
// reader as it was.
class ReplyReader {
 public:
  ReplyReader(ReplyReader&& other) noexcept;
  ReplyReader& operator=(ReplyReader&& other) noexcept;
  ~ReplyReader();

  std::vector<ReplyDelta> read(TokenId token);
  std::vector<ReplyDelta> read(Span<const TokenId> tokens);
  // The text has the names of its control tokens. It may end inside a character.
  std::vector<ReplyDelta> read_text(std::string_view text);

  // Ends the output, with or without its stop token. Throws Error if it is cut short.
  std::vector<ReplyDelta> finish();

  // All the deltas so far, put together.
  const Reply& reply() const;

  class Impl;
  explicit ReplyReader(std::unique_ptr<Impl> impl);

 private:
  Impl& impl() const;
  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway

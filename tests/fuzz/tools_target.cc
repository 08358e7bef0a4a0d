#include <gtest/gtest.h>

#include "frontend/agent/field.h"
#include "fuzz/targets.h"
#include "fuzz/trial.h"

namespace guideway::test {
namespace {

// A built-in format, with the input's templates in place of some of its own.
ToolFormat format_of(const agent::Field& root) {
  ToolFormat format = ToolFormat::named(root.at("format").text());
  const std::optional<agent::Field> own = root.find("own");
  if (!own) return format;
  for (const json::Member& member : own->value().members()) {
    const std::string text(member.value.text());
    if (member.key == "call") {
      format.calls = {text};
    } else if (member.key == "parameter") {
      format.parameter = text;
    } else if (member.key == "trigger") {
      format.triggers.push_back(text);
    } else {
      format.values[std::string(member.key)] = {text};
    }
  }
  return format;
}

// All of a reply as one text, or nothing if the output is refused.
std::optional<std::string> read_in_pieces(ReplyReader reader, std::string_view output,
                                          std::size_t size) {
  try {
    for (std::size_t at = 0; at < output.size(); at += size)
      reader.read_text(output.substr(at, size));
    reader.finish();
  } catch (const Error& error) {
    check_error(error);
    if (error.code() != ErrorCode::syntax) throw;
    return std::nullopt;
  }
  std::string text = reader.reply().reasoning + '|' + reader.reply().content;
  for (const ToolCall& call : reader.reply().calls) {
    Arena arena;
    EXPECT_NE(json::try_parse(call.arguments, arena), nullptr) << call.arguments;
    text += '|' + call.name + '|' + call.id + '|' + call.arguments;
  }
  return text;
}

}  // namespace

// The input is an object with `tools` and a `format`, and perhaps `own` templates.
bool fuzz_tools(std::string_view input) {
  Trial trial(input, 200);
  ToolOptions options;
  options.tool_choice = trial.dice().one_in(4) ? ToolChoice::automatic : ToolChoice::required;
  options.thinking = Thinking::off;
  ToolFormat format;
  bool is_built_in = false;
  const auto constraint = trial.run([&](const Compiler& compiler) {
    const agent::Field root = agent::Field::parse(input, small_limits());
    format = format_of(root);
    is_built_in = !root.find("own");
    return compiler.tools(input, format, options);
  });
  if (!constraint) return false;
  try {
    const auto read = [&](std::string_view output, std::size_t size) {
      return read_in_pieces(trial.compiler().reply_reader(input, format, options), output, size);
    };
    for (std::string output : trial.outputs()) {
      const std::optional<std::string> whole = read(output, output.size());
      // Other templates may be ambiguous in ways that no check finds.
      if (!is_built_in) continue;
      EXPECT_TRUE(whole) << output;
      EXPECT_EQ(read(output, 1), whole) << output;
      output.erase(trial.dice().below(output.size() + 1), trial.dice().below(9));
      EXPECT_EQ(read(output, 3), read(output, output.size())) << output;
    }
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::limit_exceeded) << error.what();
  }
  return true;
}

}  // namespace guideway::test

#include <array>

#include "agent/harness.h"

namespace guideway::test {
namespace {

constexpr const char* kReaderTools = R"([{"name": "get", "parameters": {"properties": {
    "city": {"type": "string"}, "days": {"type": ["integer", "string"]}}}}, {"name": "get_all"}])";

ReplyReader reader_for(const char* format) {
  return compiler().reply_reader(kReaderTools, ToolFormat::named(format));
}

// Such as "name 0:get|".
std::string shown(const std::vector<ReplyDelta>& deltas) {
  constexpr std::array kKinds = {"reasoning", "content", "name", "id", "arguments"};
  std::string text;
  for (const ReplyDelta& delta : deltas) {
    text += kKinds[static_cast<std::size_t>(delta.kind)];
    text += ' ' + std::to_string(delta.call) + ':' + delta.text + '|';
  }
  return text;
}

TEST(ReplyReader, HoldsBackWhatMayBeAMarkerOrHalfACharacter) {
  ReplyReader reader = reader_for("hermes");
  EXPECT_EQ(shown(reader.read_text("<thi")), "");
  EXPECT_EQ(shown(reader.read_text("nk>Hm</thi")), "reasoning 0:Hm|");
  EXPECT_EQ(shown(reader.read_text("s</think>a<tool_")), "reasoning 0:</this|content 0:a|");
  EXPECT_EQ(shown(reader.read_text("box\xC3")), "content 0:<tool_box|");
  EXPECT_EQ(shown(reader.read_text("\xA9<tool")), "content 0:é|");
  EXPECT_EQ(shown(reader.finish()), "content 0:<tool|");
  EXPECT_EQ(fault_of([&] { reader.read_text("a"); }), "invalid_argument");
}

TEST(ReplyReader, GivesArgumentsAsJsonWhileTheyArrive) {
  ReplyReader reader = reader_for("qwen3_coder");
  EXPECT_EQ(shown(reader.read_text("<tool_call>\n<function=get")), "");
  EXPECT_EQ(shown(reader.read_text(">\n<parameter=city>\n\"Os")),
            R"(name 0:get|arguments 0:{"city": "\"Os|)");
  EXPECT_EQ(shown(reader.read_text("lo\n</para")), "arguments 0:lo|");
  // Digits may yet turn out to be a string.
  EXPECT_EQ(shown(reader.read_text("meter>\n<parameter=days>\n12")), R"(arguments 0:", "days": |)");
  EXPECT_EQ(shown(reader.read_text("th")), R"(arguments 0:"12th|)");
  EXPECT_EQ(shown(reader.read_text("\n</parameter>\n</function>\n</tool_call>\n<tool_call>\n"
                                   "<function=get_all>\n</function>\n</tool_call><eos>")),
            R"(arguments 0:"}|name 1:get_all|arguments 1:{}|)");
  EXPECT_EQ(shown(reader.finish()), "");
  EXPECT_EQ(reader.reply().calls.at(0).arguments, R"({"city": "\"Oslo", "days": "12th"})");
}

TEST(ReplyReader, IsUnchangedByACallThatFails) {
  ReplyReader reader = reader_for("hermes");
  EXPECT_EQ(shown(reader.read(encode("a<tool_call>{\"name\": "))), "content 0:a|");
  EXPECT_EQ(fault_of([&] { reader.read_text("\"put\""); }), "syntax");
  EXPECT_EQ(fault_of([&] { reader.read_text("\"\xFF"); }), "syntax");
  EXPECT_EQ(fault_of([&] { reader.read(TokenId{9999}); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { reader.finish(); }), "syntax");
  EXPECT_EQ(shown(reader.read_text(R"("get", "arguments": {}}</tool_call>)")),
            "name 0:get|arguments 0:{}|");
  reader.finish();
  EXPECT_EQ(reader.reply().content, "a");
}

// Each call's work is bounded, so a reader that went back over the output would meet the limit.
TEST(ReplyReader, DoesNoMoreWorkLateInALongOutput) {
  Limits limits;
  limits.compile_work = 5'000;
  const Compiler frugal(compiler().vocabulary(), limits);
  const std::vector<std::array<const char*, 2>> cases = {
      {"hermes", "<think>"},
      {"hermes", R"(<tool_call>{"name":"get","arguments":{"city":")"},
      {"glm", "<tool_call>get<arg_key>city</arg_key><arg_value>"},
      {"pythonic", "[get(city='"},
      {"llama3", ""}};
  for (const auto& [format, start] : cases) {
    ReplyReader reader = frugal.reply_reader(kReaderTools, ToolFormat::named(format));
    reader.read_text(start);
    std::size_t given = 0;
    constexpr std::string_view kPiece = "a < b, {c} and [d], over and over again. ";
    for (int i = 0; i < 20'000; ++i) {
      for (const ReplyDelta& delta : reader.read_text(kPiece)) given += delta.text.size();
    }
    EXPECT_GE(given, 20'000 * kPiece.size()) << format;
  }
}

}  // namespace
}  // namespace guideway::test

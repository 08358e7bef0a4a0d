#include "frontend/agent/plain_schema.h"

#include <random>

#include "agent/harness.h"

namespace guideway::test {
namespace {

// Mostly of the keywords that a plain schema may have, rightly or wrongly used.
std::string nearly_plain(std::mt19937& random, int depth) {
  const auto pick = [&](std::initializer_list<std::string> options) {
    return options.begin()[random() % options.size()];
  };
  const auto inner = [&] { return depth < 2 ? nearly_plain(random, depth + 1) : "{}"; };
  const auto key = [&] { return pick({R"("a")", R"("a")", R"("b")", R"("a>")", R"("")"}); };
  const auto type = [&] {
    return pick({R"("string")", R"("string")", R"("object")", R"("array")", R"("integer")", "1"});
  };
  std::string text;
  const auto maybe = [&](unsigned one_in, const std::string& keyword, const auto& value) {
    if (random() % one_in == 0) text += (text.empty() ? "\"" : ",\"") + keyword + "\":" + value();
  };
  maybe(depth == 0 ? 8 : 2, "type", type);
  maybe(depth == 0 ? 1 : 3, "properties", [&] { return '{' + key() + ':' + inner() + '}'; });
  maybe(3, "required", [&] { return pick({'[' + key() + ']', "[]", R"(["a","a"])"}); });
  maybe(4, "enum", [&] { return pick({R"(["x"])", R"(["</arg_value>"])", "[]", "[1]"}); });
  maybe(6, "items", inner);
  maybe(6, "anyOf", [&] { return pick({'[' + inner() + ']', "[]"}); });
  maybe(4, "additionalProperties", [&] { return pick({"false", "true"}); });
  maybe(8, "default", inner);
  return '{' + text + '}';
}

// An unused document makes a schema no longer plain, and so has it read at once.
TEST(PlainSchema, GivesTheSameNotesAndMasksAsOneThatIsReadAtOnce) {
  std::mt19937 random(0);
  ToolOptions deferring;
  deferring.tool_choice = ToolChoice::required;
  deferring.thinking = Thinking::off;
  ToolOptions eager = deferring;
  eager.arguments.documents["urn:unused"] = "{}";
  int plain = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string schema = nearly_plain(random, 0);
    const char* name = std::array{"hermes", "glm", "gemma4", "minimax_m3", "pythonic"}[round % 5];
    SCOPED_TRACE(name + schema);
    Arena arena;
    plain += agent::is_plain(json::parse(schema, arena, 64), {.options = {}, .objects_only = true});
    const std::string tools = R"([{"name":"f","parameters":)" + schema + "}]";
    const Constraint late = compiler().tools(tools, ToolFormat::named(name), deferring);
    const Constraint early = compiler().tools(tools, ToolFormat::named(name), eager);
    ASSERT_EQ(late.unenforced().size(), early.unenforced().size());
    std::array matchers = {Matcher(late), Matcher(early)};
    std::vector<std::uint32_t> mask(compiler().vocabulary().mask_words());
    std::vector<std::uint32_t> expected = mask;
    for (int step = 0; step < 60 && !matchers[0].is_finished(); ++step) {
      matchers[0].fill_mask(mask);
      matchers[1].fill_mask(expected);
      ASSERT_EQ(mask, expected);
      auto token = static_cast<TokenId>(random() % compiler().vocabulary().size());
      while (!matchers[0].accept(token))
        token = (token + 1) % static_cast<TokenId>(compiler().vocabulary().size());
      ASSERT_TRUE(matchers[1].accept(token));
    }
  }
  EXPECT_GT(plain, 150);
}

}  // namespace
}  // namespace guideway::test

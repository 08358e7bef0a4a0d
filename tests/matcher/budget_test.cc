// What a budget rests on: its bounds are true, and a step's work does not grow with the output.

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "api/constraint_impl.h"
#include "matcher/ceiling.h"
#include "matcher/fixture.h"
#include "matcher/sequence.h"
#include "matcher/tricky_schemas.h"
#include "support/work.h"

namespace guideway::matcher_test {
namespace {

// In bytes. The output is lent to the search.
std::uint64_t shortest_completion(const matcher::Path& path) {
  std::string output(path.text());
  const matcher::Closer::Output lend = [&]() -> std::string& { return output; };
  std::uint64_t shortest = matcher::Text::kLongest;
  path.program()
      .closer()
      .thorough(matcher::Effort::thorough)
      .for_each(path.position(), {}, &lend,
                [&](const matcher::Text& text) { shortest = std::min(shortest, text.size); });
  return shortest;
}

void check_bounds_along_a_walk(const Constraint& constraint, std::mt19937& random) {
  matcher::Path path(constraint.impl()->program(), {kEos});
  const std::uint64_t bound = path.program().closer().closing_bound(path.position());
  Mask mask(constraint.vocabulary().mask_words());
  for (int step = 0; step < 40; ++step) {
    path.fill_mask(mask);
    const Tokens tokens = tokens_in(mask);
    if (tokens == Tokens{kEos}) return;
    const TokenId token = pick(tokens, random);
    const bool is_suspect =
        std::ranges::binary_search(path.program().plan(path.position()).suspects, token);
    const std::uint64_t ceiling = is_suspect ? matcher::Text::kLongest : matcher::ceiling(path);
    ASSERT_TRUE(path.accept(token));
    const std::uint64_t shortest = shortest_completion(path);
    const std::uint64_t openings =
        std::ranges::count(path.text(), '[') + std::ranges::count(path.text(), '{');
    ASSERT_LE(shortest, ceiling) << path.text();
    ASSERT_LE(shortest, bound + openings) << path.text();
  }
}

TEST(Budget, NoTokenLeavesMoreThanTheCeiling) {
  const Compiler compiler(json_vocabulary());
  std::mt19937 random(0);
  for (const std::string_view schema : kTrickySchemas) {
    SCOPED_TRACE(schema);
    for (int walk = 0; walk < 4; ++walk)
      check_bounds_along_a_walk(compiler.json_schema(schema), random);
  }
}

// Each hides a long completion where a careless bound would miss it.
// The token passes the comma before the earlier strings are known.
TEST(Budget, ATokenThatOpensAStringPaysForItsBeingNew) {
  const Compiler compiler(make_vocabulary({",\"", "\"]", ":1,\"", "\":1}", ":1}"}));
  JsonSchemaOptions compact;
  compact.whitespace = Whitespace::compact;
  const auto allows_after = [&](std::string_view schema, std::string_view text, TokenId token,
                                std::size_t max_tokens) {
    Matcher matcher(compiler.json_schema(schema, compact), {.max_tokens = max_tokens});
    EXPECT_TRUE(matcher.accept_text(text));
    return std::ranges::count(allowed(matcher), token) == 1;
  };
  for (const char* set :
       {R"({"uniqueItems": true, "items": {"type": "string"}})",
        R"({"uniqueItems": true, "items": {"type": "string", "pattern": "^a*$"}})"}) {
    EXPECT_FALSE(allows_after(set, R"(["")", kFirstWord, 3)) << set;
    EXPECT_TRUE(allows_after(set, R"(["")", kFirstWord, 4)) << set;
    EXPECT_TRUE(allows_after(set, R"(["a")", kFirstWord, 3)) << set;
  }
  const char* map = R"({"additionalProperties": {"const": 1}})";
  EXPECT_FALSE(allows_after(map, R"({"")", kFirstWord + 2, 3));
  EXPECT_TRUE(allows_after(map, R"({"")", kFirstWord + 2, 4));
}

TEST(Budget, NoPrefixLeavesMoreThanTheSchemasBound) {
  const Compiler compiler(json_vocabulary());
  std::mt19937 random(0);
  for (
      const std::string_view schema : {
          R"({"properties":{"a":{"type":"string","minLength":300}}})",
          R"({"properties":{"a":{"minLength":300}},"additionalProperties":false})",
          R"({"type":"object","required":["a","b"],"additionalProperties":{"type":"array","minItems":90}})",
          R"({"allOf":[{"properties":{"a":{"type":"array"}}},{"additionalProperties":{"minItems":200}}],"required":["a"]})",
          R"({"prefixItems":[{"const":1},{"type":"string","pattern":"^\\u0001{70}$"}],"minItems":1})",
          R"({"items":{"anyOf":[{"const":1},{"required":["a"]}],"properties":{"a":{"type":"integer","minimum":1e300}}}})",
          R"({"oneOf":[{"type":"string"},{"type":"array","minItems":9,"items":{"type":"array","minItems":30}}]})",
          R"({"type":"array","uniqueItems":true,"items":{"type":"integer","multipleOf":37}})",
          R"({"type":"string","pattern":"^(ab{100})+$","minLength":150,"maxLength":900})",
      }) {
    SCOPED_TRACE(schema);
    const Constraint constraint = compiler.json_schema(schema);
    matcher::Program& program = *constraint.impl()->program();
    EXPECT_LT(program.closer().closing_bound(*program.start()), 5000U);
    for (int walk = 0; walk < 20; ++walk) check_bounds_along_a_walk(constraint, random);
  }
}

struct LongOutput {
  std::string schema;
  std::string start;
  std::string round;
  std::size_t tokens_to_close;  // For each round, whether it is written or not.
};

// The mean work of a step in the second tenth of the rounds.
std::size_t work_of_steps(const LongOutput& output, std::size_t rounds, bool has_bans) {
  const Compiler compiler(json_vocabulary());
  std::string schema = output.schema;
  if (const std::size_t hole = schema.find('N'); hole != std::string::npos)
    schema.replace(hole, 1, std::to_string(rounds));
  Constraint constraint = compiler.json_schema(schema);
  if (has_bans) constraint = compiler.ban_words(std::vector<std::string>{"ba", "12"}, constraint);
  const std::size_t written = rounds / 5;
  const std::size_t budget =
      8 + output.start.size() + written * output.round.size() + rounds * output.tokens_to_close;
  matcher::Sequence sequence(constraint.impl()->program(), {kEos}, budget);
  EXPECT_TRUE(sequence.accept_text(output.start));
  Mask mask(constraint.vocabulary().mask_words());
  std::optional<WorkScope> scope;
  for (std::size_t round = 0; round < written; ++round) {
    if (round == written / 2) scope.emplace("test", kAnyWork, kAnyWork);
    for (const char byte : output.round) {
      sequence.fill_mask(mask);
      EXPECT_TRUE(sequence.accept(byte));
    }
  }
  return scope->spent() / (written - written / 2);  // NOLINT(bugprone-unchecked-optional-access)
}

TEST(Budget, AStepsWorkDoesNotGrowWithTheOutputOrItsEnd) {
  for (const LongOutput& output : {
           LongOutput{"{}", "", R"([{"a":)", 1},
           LongOutput{R"({"type":"array","minItems":N,"items":{"const":1}})", "[", "1,", 2},
           LongOutput{R"({"type":"string","minLength":N})", "\"", "c", 1},
           LongOutput{R"({"type":"string","pattern":"^[a-c]{N}$"})", "\"", "c", 1},
       }) {
    for (const bool has_bans : {false, true}) {
      EXPECT_LE(work_of_steps(output, 4000, has_bans),
                2 * work_of_steps(output, 400, has_bans) + 20)
          << output.schema << has_bans;
    }
  }
}

}  // namespace
}  // namespace guideway::matcher_test

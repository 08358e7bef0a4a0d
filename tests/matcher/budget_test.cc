// What budgets and bans rest on: every shortcut gives the judge's verdict, every proof can be
// turned into tokens that fit, and a step's work does not grow with the output.

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "api/constraint_impl.h"
#include "matcher/fixture.h"
#include "matcher/tricky_schemas.h"
#include "runtime/decoder.h"
#include "support/work.h"

namespace guideway::matcher_test {
namespace {

// Accepts a token, and then the witness of its proof, which must finish the output in time.
void check_proof(runtime::History history, completion::Completer& completer, TokenId token,
                 completion::Completion proof, std::uint64_t left) {
  ASSERT_TRUE(history.accept(token));
  if (history.is_finished()) return;
  const completion::Position position = history.position(history.length());
  const std::optional<Tokens> witness =
      completer.witness(position, history.buffer(), {left, position.size}, proof);
  ASSERT_TRUE(witness.has_value()) << history.text();
  const Tokens tokens = witness.value_or(Tokens());
  EXPECT_LE(completer.price(tokens), left) << history.text();
  for (const TokenId next : tokens) ASSERT_TRUE(history.accept(next)) << history.text();
  EXPECT_TRUE(history.is_complete()) << history.text();
}

void check_judge_along_a_walk(const Constraint& constraint, std::uint64_t left,
                              std::mt19937& random) {
  const std::shared_ptr<runtime::Program> program = constraint.impl()->program();
  runtime::Decoder decoder(*program, {kEos}, {.max_tokens = left, .leave_room = false});
  completion::Completer& completer = program->conditions(Tokens{kEos}).completer;
  Mask words(constraint.vocabulary().mask_words());
  const mask::Mask mask(words);
  for (int step = 0; step < 16 && !decoder.history().is_finished(); ++step) {
    --left;
    runtime::History history = decoder.history();
    completion::Judge judge(completer, history.position(history.length()), history.buffer(), left);
    decoder.fill_mask(mask);
    const bool may_be_guide = tokens_in(words).size() == 1;
    for (TokenId token = 0; token < static_cast<TokenId>(constraint.vocabulary().size()); ++token) {
      const completion::Completion proof = judge.after(token);
      if (may_be_guide && mask.has(token)) continue;
      ASSERT_EQ(mask.has(token), proof.is_known()) << token << " after " << history.text();
      if (proof.is_known() && random() % 16 == 0)
        check_proof(history, completer, token, proof, left);
    }
    ASSERT_TRUE(decoder.accept(pick(tokens_in(words), random)));
  }
}

TEST(Judge, DefinesEveryMaskAndItsProofsFit) {
  const Compiler compiler(json_vocabulary());
  const std::vector<JsonSchemaOptions> options = tricky_options();
  std::mt19937 random(0);
  for (const std::string_view schema : kTrickySchemas) {
    SCOPED_TRACE(schema);
    const Constraint plain = compiler.json_schema(schema, options[random() % options.size()]);
    const Constraint banned =
        compiler.ban_words({"ba", "12", "aa"}, plain, {.whole_words = random() % 2 == 0});
    for (const Constraint& constraint : {plain, banned}) {
      check_judge_along_a_walk(constraint, 28 + random() % 4, random);
      check_judge_along_a_walk(constraint, 1000, random);
    }
  }
}

// The token passes the comma before the earlier strings are known.
TEST(Budget, ATokenThatOpensAStringPaysForItsBeingNew) {
  const Compiler compiler(make_vocabulary({",\"", "\"]", ":1,\"", "\":1}", ":1}"}));
  JsonSchemaOptions compact;
  compact.whitespace = Whitespace::compact;
  const auto allows_after = [&](std::string_view schema, std::string_view text, TokenId token,
                                std::size_t max_tokens) {
    Matcher matcher(compiler.json_schema(schema, compact),
                    {.max_tokens = max_tokens, .leave_room = false});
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

void check_static_bound_along_a_walk(const Constraint& constraint, std::mt19937& random) {
  const std::shared_ptr<runtime::Program> program = constraint.impl()->program();
  const grammar::StaticBound* bound = program->static_bound();
  ASSERT_NE(bound, nullptr);
  EXPECT_LT(bound->bytes, 5000U);
  completion::Completer& completer = program->conditions(Tokens{kEos}).completer;
  runtime::Decoder decoder(*program, {kEos});
  Mask mask(constraint.vocabulary().mask_words());
  for (int step = 0; step < 40; ++step) {
    decoder.fill_mask(mask::Mask(mask));
    if (tokens_in(mask) == Tokens{kEos}) return;
    ASSERT_TRUE(decoder.accept(pick(tokens_in(mask), random)));
    runtime::History history = decoder.history();
    std::size_t bytes = 0;
    for (const TokenId token : completer
                                   .witness(history.position(history.length()), history.buffer(),
                                            {}, completion::Effort::quick)
                                   .value_or(Tokens(5000, 'a'))) {
      bytes += constraint.vocabulary().token_bytes(token).size();
    }
    const auto is_opener = [&](char byte) {
      return bound->openers[static_cast<std::uint8_t>(byte)];
    };
    ASSERT_LE(bytes, bound->bytes + std::ranges::count_if(history.text(), is_opener))
        << history.text();
  }
}

// Each hides a long completion where a careless bound would miss it.
TEST(Budget, NoPrefixLeavesMoreThanTheStaticBound) {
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
          R"({"type":"array","uniqueItems":true,"minItems":99,"items":{"type":"string","maxLength":1}})",
          R"({"type":"array","uniqueItems":true,"minItems":3,"items":{"enum":[1,2,"a long way to the end"]}})",
          R"({"type":"array","uniqueItems":true,"items":{"type":"object","properties":{"a":{"const":1},"b":{"const":"a long way to the end"}},"additionalProperties":false}})",
          R"({"type":"array","uniqueItems":true,"minItems":4})",
      }) {
    SCOPED_TRACE(schema);
    const Constraint constraint = compiler.json_schema(schema);
    for (int walk = 0; walk < 20; ++walk) check_static_bound_along_a_walk(constraint, random);
  }
}

TEST(Budget, ToolCallsHaveAStaticBound) {
  const Compiler compiler(json_vocabulary());
  std::mt19937 random(0);
  const char* tools = R"([{"name": "f", "parameters": {"required": ["a", "b"], "properties": {
      "a": {"type": "string", "minLength": 30}, "b": {"type": "array", "uniqueItems": true}}}}])";
  for (const char* format : {"hermes", "qwen3_coder", "glm", "deepseek_v4"}) {
    SCOPED_TRACE(format);
    for (const ToolChoice choice : {ToolChoice::automatic, ToolChoice::required}) {
      ToolOptions options;
      options.tool_choice = choice;
      check_static_bound_along_a_walk(compiler.tools(tools, ToolFormat::named(format), options),
                                      random);
    }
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
  runtime::Decoder decoder(*constraint.impl()->program(), {kEos},
                           {.max_tokens = budget, .leave_room = false});
  EXPECT_TRUE(decoder.accept_text(output.start));
  Mask mask(constraint.vocabulary().mask_words());
  std::optional<WorkScope> scope;
  for (std::size_t round = 0; round < written; ++round) {
    if (round == written / 2) scope.emplace("test", kAnyWork, kAnyWork);
    for (const char byte : output.round) {
      decoder.fill_mask(mask::Mask(mask));
      EXPECT_TRUE(decoder.accept(byte));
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

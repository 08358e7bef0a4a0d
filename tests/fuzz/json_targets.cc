#include <gtest/gtest.h>
#include <re2/re2.h>

#include "fuzz/json_mutator.h"
#include "fuzz/targets.h"
#include "fuzz/trial.h"
#include "schema/reader_fixture.h"
#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

// Each is spelled in a way that is generated whenever its value is valid.
// clang-format off
constexpr std::array kSmallValues = {
    "null", "true", "false", "0", "1", "2", "-3", "12", "0.5", "-1.25", R"("")", R"("a")", R"("ab")",
    R"("é\n")", R"("12")", "[]", "[1]", "[1,1]", "[1,2,0]", R"(["a",1])", R"(["a","b"])", "[[],[]]",
    "[null,{}]", "[[1],[2]]", R"([{"a":1},{"a":1}])", "{}", R"({"a":1})", R"({"b":"a"})",
    R"({"a":null,"b":2})", R"({"b":1,"a":"a"})", R"({"a":{"a":1}})", R"({"a":[1],"c":true})",
    R"({"ab":0,"":{}})", R"({"c":1,"b":2,"a":0})"};
// clang-format on

JsonSchemaOptions random_options(Dice& dice) {
  JsonSchemaOptions options;
  options.key_order = dice.one_in(3) ? KeyOrder::required : KeyOrder::any;
  if (dice.one_in(8)) options.key_order = KeyOrder::declared;
  options.whitespace =
      dice.one_in(2) ? Whitespace::compact : static_cast<Whitespace>(dice.below(4));
  options.max_whitespace = 2;
  options.assert_formats = !dice.one_in(4);
  options.close_objects = dice.one_in(8);
  options.lenient = dice.one_in(8);
  options.documents["urn:other"] = R"({"$defs": {"a": {"$anchor": "a", "minimum": 1}}})";
  return options;
}

// Whether every small value that is valid is also generated as it is spelled above. Formats and
// numbers past a double's precision have a margin in which nothing is.
bool generates_all(std::string_view schema, const JsonSchemaOptions& options) {
  static const RE2 margins(R"(format|\d{7}|\d[eE]|\\u)");
  return options.key_order == KeyOrder::any && options.whitespace == Whitespace::compact &&
         !options.close_objects && !options.lenient &&
         !RE2::PartialMatch(std::string(schema), margins);
}

// The oracle evaluates the reader's predicates, so this checks all that comes after the reader.
// There is no constraint if the schema was found unsatisfiable.
void compare_with_terms(std::string_view schema, const JsonSchemaOptions& options,
                        const std::optional<Constraint>& constraint, Trial& trial) {
  // A lenient compile may leave out more than its reader does.
  ReadSchema oracle(options.lenient ? "true" : schema, options);
  const auto is_valid = [&](std::string_view text) {
    const WorkScope scope("step_work", small_limits().step_work, Limits().nesting);
    return oracle.accepts(text);
  };
  for (const std::string& text : trial.outputs()) {
    ASSERT_TRUE(is_valid(text)) << text;
    for (int i = 0; i < 3; ++i) {
      const std::string near = mutate_json(text, text, trial.dice()).value_or(text);
      ASSERT_TRUE(!verdict_on(constraint.value(), near).value_or(false) || is_valid(near)) << near;
    }
  }
  const bool is_exact = generates_all(schema, options);
  for (const char* text : kSmallValues) {
    const std::optional<bool> verdict = constraint ? verdict_on(*constraint, text) : false;
    if (!verdict) return;
    if (is_exact || *verdict) {
      ASSERT_EQ(*verdict, is_valid(text)) << text;
    }
  }
}

}  // namespace

bool fuzz_schema(std::string_view input) {
  Trial trial(input);
  const JsonSchemaOptions options = random_options(trial.dice());
  const auto constraint =
      trial.run([&](const Compiler& compiler) { return compiler.json_schema(input, options); });
  if (!constraint && !trial.is_unsatisfiable()) return false;
  try {
    compare_with_terms(input, options, constraint, trial);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::limit_exceeded) << error.what();
  }
  return constraint.has_value();
}

// A request may be a structural tag, or wrap any other source.
bool fuzz_structural_tag(std::string_view input) {
  Trial trial(input);
  const JsonSchemaOptions options = random_options(trial.dice());
  const bool is_tag = input.find("\"format\"") != std::string_view::npos;
  const auto compile = [&](const Compiler& compiler) {
    return is_tag ? compiler.structural_tag(input, options) : compiler.request(input, options);
  };
  return trial.run(compile).has_value();
}

// A mask over the vocabulary must agree with the bytes of each token.
bool fuzz_tokenizer(std::string_view input) {
  std::optional<Vocabulary> vocabulary;
  try {
    vocabulary = Vocabulary::from_json(input, {.eos_token_ids = std::vector<TokenId>{0}});
  } catch (const Error& error) {
    check_error(error);
    return false;
  }
  if (vocabulary->size() > 1000) return true;
  const Compiler compiler(*vocabulary, small_limits());
  Matcher matcher(compiler.regex("[^a]*"));
  std::vector<std::uint32_t> mask(vocabulary->mask_words());
  matcher.fill_mask(mask);
  for (TokenId token = 1; token < static_cast<TokenId>(vocabulary->size()); ++token) {
    const std::string_view bytes = vocabulary->token_bytes(token);
    const std::string_view name = vocabulary->token_name(token);
    EXPECT_TRUE(bytes.empty() || !vocabulary->is_control(token)) << token;
    EXPECT_TRUE(name.empty() || vocabulary->find_token(name).value_or(token + 1) <= token) << token;
    EXPECT_EQ(is_set(mask, token), !bytes.empty() && matcher.fork().accept_text(bytes)) << token;
  }
  return true;
}

}  // namespace guideway::test

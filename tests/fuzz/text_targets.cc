#include <gtest/gtest.h>
#include <re2/re2.h>

#include "fuzz/targets.h"
#include "fuzz/trial.h"
#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

// Texts keep to characters on which the dialects agree. These spellings differ even so: open and
// padded counts, brackets that start a class, a dash beside a named class, and repeated flags.
bool means_the_same_to_re2(const std::string& pattern) {
  static const RE2 differences(
      R"(\{,|[{,]0\d|\[\^?\]|\\[dwsDWSpP].*-|:\]-|\(\?[-a-zU]*\)[*+?{]|\{\d{9})");
  return !RE2::PartialMatch(pattern, differences);
}

void compare_with_re2(const Constraint& constraint, const std::string& pattern, Trial& trial) {
  const RE2 oracle(pattern, RE2::Quiet);
  if (!oracle.ok() || !means_the_same_to_re2(pattern)) return;
  static const RE2 agreed("[ -~\né]*");
  std::vector<std::string> texts = trial.outputs();
  texts.push_back(pattern);
  for (std::size_t i = 0; i < 12; ++i) {
    std::string text = texts[trial.dice().below(texts.size())];
    text.replace(trial.dice().below(text.size() + 1), trial.dice().below(3),
                 to_utf8(random_text(trial.dice(), trial.dice().below(2))));
    texts.push_back(i % 4 == 0 ? text.substr(0, i / 4) : text);
  }
  for (const std::string& text : texts) {
    if (!RE2::FullMatch(text, agreed)) continue;
    const bool expected = RE2::FullMatch(text, oracle);
    ASSERT_EQ(verdict_on(constraint, text).value_or(expected), expected) << quote(text);
  }
}

bool fuzz_grammar(CompileGrammar compile, std::string_view input) {
  const auto read = [&](const Compiler& compiler) { return (compiler.*compile)(input); };
  return Trial(input).run(read).has_value();
}

}  // namespace

bool fuzz_regex(std::string_view input) {
  Trial trial(input);
  const auto constraint =
      trial.run([&](const Compiler& compiler) { return compiler.regex(input); });
  for (const std::string& text : trial.outputs()) EXPECT_NO_THROW(require_utf8(text));
  if (constraint) compare_with_re2(*constraint, std::string(input), trial);
  return constraint.has_value();
}

bool fuzz_gbnf(std::string_view input) { return fuzz_grammar(&Compiler::ebnf, input); }

bool fuzz_lark(std::string_view input) { return fuzz_grammar(&Compiler::lark, input); }

}  // namespace guideway::test

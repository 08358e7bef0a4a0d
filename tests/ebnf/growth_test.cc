#include <gtest/gtest.h>

#include "support/grammar_checks.h"

// Work is counted, so a low limit on it shows that a step costs no more late in an output.
namespace guideway::test {
namespace {

constexpr std::size_t kLongOutput = 20'000;

Compiler compiler_with_step_work(std::size_t work, const std::vector<std::string>& words) {
  Limits limits;
  limits.step_work = work;
  return Compiler(byte_vocabulary(words), limits);
}

void write_bytewise(const Constraint& constraint, std::string_view text) {
  Matcher matcher(constraint);
  std::vector<std::uint32_t> mask(constraint.vocabulary().mask_words());
  for (const char byte : text) {
    matcher.fill_mask(mask);
    ASSERT_TRUE(is_set(mask, byte) && matcher.accept(byte));
  }
  EXPECT_TRUE(matcher.is_complete());
}

TEST(Growth, AStepOfAnLrGrammarCostsTheSameAtAnyLength) {
  const Compiler compiler = compiler_with_step_work(2000, {"((", "))", "x))", "xy", "a,a"});
  const std::string opened = repeated("(", kLongOutput);
  const std::string closed = repeated(")", kLongOutput);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"~(root ::= "(" root ")" | "x")~", opened + "x" + closed},
      {R"~(root ::= a "1" | b "2"
           a ::= "(" a ")" | "x"
           b ::= "(" b ")" | "xy")~",
       opened + "xy" + closed + "2"},
      {R"~(root ::= ("(" root ")" | "a") rest
           rest ::= "," root | "")~",
       repeated("a,", kLongOutput) + "a"},
      {R"~(root ::= "x" b | "y" c | "(" root ")" b
           b ::= c | "z" root
           c ::= root | "")~",
       repeated("xy", kLongOutput)},
      {R"~(root ::= b "x" | "x"
           b ::= root "y" | "(" root ")")~",
       "x" + repeated("yx", kLongOutput)},
  };
  for (const auto& [grammar, text] : cases) {
    SCOPED_TRACE(grammar);
    write_bytewise(compiler.ebnf(grammar), text);
  }
}

TEST(Growth, ALongChainOfRulesCostsLinearWork) {
  constexpr int kRules = 1000;
  std::string grammar = "root ::= r0\nr" + std::to_string(kRules) + " ::= \"x\"\n";
  for (int i = 0; i < kRules; ++i) {
    const std::string next = " r" + std::to_string(i + 1);
    grammar += "r" + std::to_string(i) + " ::=" + next + " | \"(\"" + next + " \")\"\n";
  }
  write_bytewise(compiler_with_step_work(200 * kRules, {"((", "(((", "(x"}).ebnf(grammar), "((x))");
}

}  // namespace
}  // namespace guideway::test

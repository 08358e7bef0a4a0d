#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "fuzz/trial.h"
#include "support/format.h"
#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

enum class Notation : std::uint8_t { gbnf, gbnf_with_tokens, lark, regex };

void remove_calls(GrammarExpr& expr) {
  if (expr.kind == GrammarExpr::Kind::rule) expr = {.literal = U"ab"};
  for (GrammarExpr& part : expr.parts) remove_calls(part);
}

std::string class_members(char32_t first, char32_t last) {
  return fmt::format("\\x{{{:x}}}-\\x{{{:x}}}", static_cast<int>(first), static_cast<int>(last));
}

std::string as_regex(const GrammarExpr& expr) {
  using Kind = GrammarExpr::Kind;
  std::string text;
  for (const char32_t c : expr.literal) text += "[" + class_members(c, c) + "]";
  for (const auto& range : expr.ranges) text += class_members(range.first, range.second);
  for (const GrammarExpr& part : expr.parts) {
    text += (expr.kind == Kind::choice && !text.empty() ? "|(" : "(") + as_regex(part) + ")";
  }
  if (expr.kind == Kind::chars) {
    if (text.empty()) return expr.negated ? "[\\s\\S]" : "[^\\s\\S]";
    return (expr.negated ? "[^" : "[") + text + "]";
  }
  if (expr.kind != Kind::repeat) return text;
  const std::string max = expr.max == GrammarExpr::kUnbounded ? "" : std::to_string(expr.max);
  return fmt::format("{}{{{},{}}}", text, expr.min, max);
}

Constraint compile_as(Notation notation, const TestGrammar& grammar, const Compiler& compiler) {
  if (notation == Notation::regex) return compiler.regex(as_regex(grammar[0]));
  if (notation == Notation::lark) return compiler.lark(print(grammar, kLark));
  return compiler.ebnf(print(grammar));
}

}  // namespace

// The input scripts a grammar, then a vocabulary, and then a walk, whose masks must be the
// oracle's.
bool fuzz_oracle(std::string_view input) {
  Dice dice(0, input);
  const auto notation = static_cast<Notation>(dice.below(4));
  TestGrammar grammar = GrammarMaker(dice, notation == Notation::gbnf_with_tokens).make();
  if (notation == Notation::regex) {
    grammar.resize(1);
    remove_calls(grammar[0]);
  }
  const std::string source = print(grammar);
  if (source.size() > 300) return false;  // The oracle would take most of the time.
  SCOPED_TRACE(source);
  const Compiler compiler(random_vocabulary(dice));
  const GrammarOracle oracle(grammar);
  try {
    check_walk(compile_as(notation, grammar, compiler), compiler.vocabulary(), oracle, dice, 4);
    EXPECT_TRUE(oracle.viable());
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::unsatisfiable) << error.what();
    EXPECT_FALSE(oracle.viable());
  }
  return oracle.viable();
}

}  // namespace guideway::test

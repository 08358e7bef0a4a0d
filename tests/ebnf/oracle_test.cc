#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

// Several grammars share each Compiler, so that later ones meet the index entries of earlier ones.
void check_random_grammars(std::uint32_t first_seed, std::uint32_t seeds, bool with_tokens) {
  int satisfiable = 0;
  for (std::uint32_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    Dice dice(seed);
    const Compiler compiler(random_vocabulary(dice));
    for (int i = 0; i < 8; ++i) {
      const TestGrammar grammar = GrammarMaker(dice, with_tokens).make();
      const std::string source = print(grammar);
      SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + source);
      const GrammarOracle oracle(grammar);
      if (!oracle.viable()) {
        check_errors(&Compiler::ebnf, {{source, ErrorCode::unsatisfiable, "no output", 0, 0}});
        continue;
      }
      ++satisfiable;
      const Constraint constraint = compiler.ebnf(source);
      for (int walk = 0; walk < 2; ++walk) {
        ASSERT_NO_FATAL_FAILURE(check_walk(constraint, compiler.vocabulary(), oracle, dice, 6));
      }
    }
  }
  EXPECT_GT(satisfiable, 4 * seeds);
}

TEST(EbnfOracle, MasksOfRandomGrammarsAreExact) { check_random_grammars(0, 40, false); }

TEST(EbnfOracle, MasksWithTokenSymbolsAreExact) { check_random_grammars(1'000'000, 15, true); }

// The parser follows each count of such a pattern in a thread of its own.
TEST(EbnfOracle, MasksOfCountsThatStartAnywhereAreExact) {
  using Kind = GrammarExpr::Kind;
  const auto repeat = [](const GrammarExpr& body, int min, int max) {
    return GrammarExpr{.kind = Kind::repeat, .parts = {body}, .min = min, .max = max};
  };
  const GrammarExpr letter = {.kind = Kind::chars, .ranges = {{'a', 'c'}}};
  const GrammarExpr narrow = {.kind = Kind::chars, .ranges = {{'a', 'b'}}};
  const GrammarOracle oracle({{.kind = Kind::sequence,
                               .parts = {repeat(letter, 0, GrammarExpr::kUnbounded),
                                         {.literal = U"a"},
                                         repeat(narrow, 10, 10),
                                         {.literal = U"é"}}}});
  VocabularyOptions options;
  options.eos_token_ids = std::vector{kStopToken};
  const Compiler compiler(Vocabulary::from_tokens(
      std::vector<std::string>{"<stop>", "a", "b", "c", "ab", "ba", "bb", "aab", "bbab", "é", "bé",
                               "abé", "\xC3", "\xA9", "b\xC3"},
      options));
  const Constraint constraint = compiler.regex("[a-c]*a[ab]{10}é");
  Dice dice(5);
  for (int walk = 0; walk < 12; ++walk) {
    ASSERT_NO_FATAL_FAILURE(check_walk(constraint, compiler.vocabulary(), oracle, dice, 24));
  }
}

TEST(EbnfOracle, TheOracleKnowsBalancedBrackets) {
  using Kind = GrammarExpr::Kind;
  const GrammarExpr self = {.kind = Kind::rule};
  const GrammarExpr nest = {.kind = Kind::sequence,
                            .parts = {{.literal = U"é"}, self, {.literal = U")"}, self}};
  GrammarOracle oracle({{.kind = Kind::choice, .parts = {nest, {.literal = U""}}}});
  EXPECT_TRUE(oracle.complete());
  oracle.push(2, "é\xC3");
  EXPECT_TRUE(oracle.viable());
  EXPECT_FALSE(oracle.complete());
  oracle.push(3, "\xA9))");
  EXPECT_TRUE(oracle.complete());
  for (const char* dead : {")", "\xC4", "\xA9", ""}) {
    oracle.push(4, dead);
    EXPECT_FALSE(oracle.viable()) << dead;
    oracle.pop();
  }
}

}  // namespace
}  // namespace guideway::test

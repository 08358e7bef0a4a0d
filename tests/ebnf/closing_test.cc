// Token budgets and banned words on random grammars, judged by the oracle.

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

struct BannedGrammar {
  GrammarOracle oracle;
  std::vector<std::string> words;
  std::string output = {};

  bool is_clean() const {
    return std::ranges::none_of(
        words, [&](const std::string& word) { return output.find(word) != std::string::npos; });
  }

  // Whether the token leads to a clean output within `depth` more characters.
  bool finishes_after(TokenId token, std::string_view bytes, int depth) {
    oracle.push(token, bytes);
    output += bytes;
    bool found = false;
    if (oracle.viable() && is_clean()) {
      found = oracle.complete();
      for (const char* next : {"a", "b", "c", "é"}) {
        found = found || (depth > 0 && finishes_after(-1, next, depth - 1));
      }
    }
    output.resize(output.size() - bytes.size());
    oracle.pop();
    return found;
  }
};

std::optional<Matcher> with_least_budget(const Constraint& constraint, std::size_t& budget,
                                         int spare) {
  for (budget = 1; budget < 40; ++budget) {
    try {
      const Matcher least(constraint, {.max_tokens = budget});
      budget += spare;
      return Matcher(constraint, {.max_tokens = budget});
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::invalid_argument);
    }
  }
  return std::nullopt;
}

// The budgeted walk proves that the tokens it takes are no dead ends. The search proves that the
// unbudgeted mask leaves out none that has a short way to finish.
void walk_to_the_end(const Constraint& constraint, BannedGrammar judge, Dice& dice, int& walks) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  std::size_t budget = 0;
  std::optional<Matcher> matcher = with_least_budget(constraint, budget, dice.below(8));
  if (!matcher) return;
  Matcher unbudgeted(constraint);
  std::vector<std::uint32_t> mask(vocabulary.mask_words());
  std::vector<std::uint32_t> wider(vocabulary.mask_words());
  for (; budget > 0; --budget) {
    matcher->fill_mask(mask);
    unbudgeted.fill_mask(wider);
    std::vector<TokenId> allowed;
    for (TokenId token = 1; token < static_cast<TokenId>(vocabulary.size()); ++token) {
      ASSERT_EQ(matcher->allows(token), is_set(mask, token)) << token << quote(judge.output);
      ASSERT_EQ(unbudgeted.allows(token), is_set(wider, token)) << token << quote(judge.output);
      if (is_set(mask, token)) allowed.push_back(token);
      if (is_set(wider, token)) continue;
      ASSERT_FALSE(judge.finishes_after(token, vocabulary.token_bytes(token), 2))
          << token << quote(judge.output);
    }
    if (allowed.empty()) break;
    const TokenId token = allowed[dice.below(allowed.size())];
    ASSERT_TRUE(matcher->accept(token) && unbudgeted.accept(token));
    judge.oracle.push(token, vocabulary.token_bytes(token));
    judge.output += vocabulary.token_bytes(token);
  }
  ASSERT_GT(budget, 0U) << quote(judge.output);
  ASSERT_TRUE(matcher->accept(kStopToken)) << quote(judge.output);
  EXPECT_TRUE(judge.oracle.complete() && judge.is_clean()) << quote(judge.output);
  ++walks;
}

// The random vocabulary, and every other byte.
Vocabulary complete_vocabulary(Dice& dice) {
  const Vocabulary some = random_vocabulary(dice, 25);
  std::vector<std::string> tokens = {"<stop>", "<control>"};
  for (TokenId token = 2; token < static_cast<TokenId>(some.size()); ++token) {
    tokens.emplace_back(some.token_bytes(token));
  }
  for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
  return Vocabulary::from_tokens(
      tokens, {.eos_token_ids = std::vector{kStopToken}, .control_token_ids = {kControlToken}});
}

void check_closing(std::uint32_t first_seed, bool bans) {
  constexpr int kGrammars = 120;
  int walks = 0;
  for (std::uint32_t seed = first_seed; seed < first_seed + kGrammars; ++seed) {
    Dice dice(seed);
    const Compiler compiler(complete_vocabulary(dice));
    const TestGrammar grammar = GrammarMaker(dice, !bans && dice.one_in(4)).make();
    BannedGrammar judge{GrammarOracle(grammar), {}};
    for (int count = bans ? 1 + dice.below(3) : 0; count > 0; --count) {
      judge.words.push_back(to_utf8(random_text(dice, 1 + dice.below(3))));
    }
    SCOPED_TRACE(print(grammar) + testing::PrintToString(judge.words));
    try {
      const Constraint whole = compiler.ebnf(print(grammar));
      walk_to_the_end(bans ? compiler.ban_words(judge.words, whole) : whole, judge, dice, walks);
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::unsatisfiable) << error.what();
      ASSERT_FALSE(judge.oracle.complete());
      for (const char* first : {"a", "b", "c"}) ASSERT_FALSE(judge.finishes_after(-1, first, 3));
    }
  }
  EXPECT_GT(walks, kGrammars / 2);
}

TEST(EbnfClosing, EveryWalkFinishesWithinItsBudget) { check_closing(0, false); }

TEST(EbnfClosing, BannedWordsLeaveNoDeadEndAndTakeNothingElse) { check_closing(1000, true); }

TEST(EbnfClosing, ABanLetsAControlTokenComeInsideACharacter) {
  const Compiler& compiler = byte_compiler();
  Matcher matcher(compiler.ban_words({"é"}, compiler.ebnf("root ::= <[195]> <think> !<think>")));
  std::vector<std::uint32_t> mask(compiler.vocabulary().mask_words());
  ASSERT_TRUE(matcher.accept(0xC3));
  matcher.fill_mask(mask);
  EXPECT_TRUE(is_set(mask, kThink));
  ASSERT_TRUE(matcher.accept(kThink));
  matcher.fill_mask(mask);
  EXPECT_TRUE(is_set(mask, 0xA8));
  EXPECT_FALSE(is_set(mask, 0xA9));  // It would finish the word.
}

}  // namespace
}  // namespace guideway::test

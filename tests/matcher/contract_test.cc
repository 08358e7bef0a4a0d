#include <optional>
#include <utility>

#include "matcher/fixture.h"

namespace guideway::matcher_test {
namespace {

TEST(Matcher, RefusalChangesNothing) {
  Matcher matcher(Compiler(make_vocabulary({"bx"})).regex("abc"));
  ASSERT_TRUE(matcher.accept('a'));
  for (const TokenId token : {TokenId{'c'}, kFirstWord, kEos, kEnd}) {
    EXPECT_FALSE(matcher.allows(token));
    EXPECT_FALSE(matcher.accept(token));
  }
  EXPECT_FALSE(matcher.accept_text("bcd"));
  EXPECT_TRUE(matcher.allows('b'));
  EXPECT_EQ(allowed(matcher), Tokens{'b'});
  matcher.rollback(1);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
}

TEST(Matcher, RollsBackAcrossAStopToken) {
  Matcher matcher(Compiler(make_vocabulary()).regex("abc?"));
  ASSERT_TRUE(matcher.accept_text("ab"));
  EXPECT_TRUE(matcher.is_complete());
  EXPECT_FALSE(matcher.is_finished());
  ASSERT_TRUE(matcher.accept(kEos));
  EXPECT_TRUE(matcher.is_finished());
  EXPECT_EQ(allowed(matcher), Tokens{kEos});
  EXPECT_FALSE(matcher.accept(kEos));
  EXPECT_FALSE(matcher.accept('c'));
  EXPECT_FALSE(matcher.accept_text("c"));
  matcher.rollback(1);
  EXPECT_EQ(allowed(matcher), (Tokens{'c', kEos}));
  ASSERT_TRUE(matcher.accept(kEos));
  matcher.rollback(2);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
}

TEST(Matcher, ForksAreIndependentAndKeepTheHistory) {
  Matcher matcher(Compiler(make_vocabulary()).regex("a(bx|cy)"));
  ASSERT_TRUE(matcher.accept('a'));
  Matcher fork = matcher.fork();
  ASSERT_TRUE(matcher.accept('b'));
  ASSERT_TRUE(fork.accept('c'));
  EXPECT_EQ(allowed(matcher), Tokens{'x'});
  matcher.reset();
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
  EXPECT_EQ(allowed(fork), Tokens{'y'});
  fork.rollback(2);
  EXPECT_EQ(allowed(fork), Tokens{'a'});
}

TEST(Matcher, RollbackForgetsKeys) {
  Matcher matcher(Compiler(make_vocabulary()).json());
  ASSERT_TRUE(matcher.accept_text("{"));
  ASSERT_TRUE(matcher.accept_text(R"("a":1,)"));
  EXPECT_FALSE(matcher.accept_text(R"("a")"));
  matcher.rollback(1);
  ASSERT_TRUE(matcher.accept_text(R"("b":1,)"));
  EXPECT_FALSE(matcher.accept_text(R"("b")"));
  EXPECT_TRUE(matcher.accept_text(R"("a")"));
}

TEST(Matcher, MisuseIsAnError) {
  const Constraint constraint = Compiler(make_vocabulary()).regex("a");
  Matcher matcher(constraint);
  Mask mask(8);
  EXPECT_EQ(failure_of([&] { matcher.fill_mask(mask); }),
            "invalid_argument: the mask has 8 words and needs 9");
  EXPECT_EQ(failure_of([&] { matcher.rollback(1); }),
            "invalid_argument: cannot roll back 1 tokens of 0");
  for (const TokenId token : {-1, kFirstWord}) {
    EXPECT_THROW((void)matcher.accept(token), Error);
    EXPECT_THROW(matcher.allows(token), Error);
    MatcherOptions options;
    options.stop_token_ids = Tokens{token};
    EXPECT_THROW(Matcher(constraint, options), Error);
  }
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move): it is what this tests
TEST(Matcher, MovedFromObjectsAreSafe) {
  Constraint constraint = Compiler(make_vocabulary()).regex("a");
  Matcher matcher(constraint);
  Matcher other = std::move(matcher);
  EXPECT_EQ(failure_of([&] { allowed(matcher); }),
            "invalid_argument: the matcher has been moved from");
  EXPECT_THROW(matcher.fork(), Error);
  EXPECT_THROW(matcher.reset(), Error);
  EXPECT_THROW(matcher.forced_text(), Error);
  matcher = std::move(other);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});

  const Constraint taken = std::move(constraint);
  EXPECT_EQ(failure_of([&] { const Matcher late(constraint); }),
            "invalid_argument: the constraint has been moved from");
  EXPECT_THROW(constraint.unenforced(), Error);
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST(Matcher, ObjectsMayBeDestroyedInAnyOrder) {
  std::vector<int> order = {0, 1, 2};
  do {
    std::optional<Compiler> compiler(make_vocabulary());
    std::optional<Constraint> constraint = compiler->regex("ab");
    std::optional<Matcher> matcher(*constraint);
    const std::weak_ptr<Constraint::Impl> watch = constraint->impl();
    for (const int next : order) {
      if (next == 0) compiler.reset();
      if (next == 1) constraint.reset();
      if (next == 2) matcher.reset();
      EXPECT_TRUE(!compiler || Matcher(compiler->regex("c")).accept('c'));
      EXPECT_TRUE(!constraint || Matcher(*constraint).accept_text("ab"));
      EXPECT_TRUE(!matcher || allowed(*matcher) == Tokens{'a'});
    }
    EXPECT_TRUE(watch.expired());
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Matcher, PaddingEmptyAndControlTokensMatchNoText) {
  VocabularyOptions options;
  options.size = 400;
  Matcher matcher(Compiler(make_vocabulary({"", "<end>"}, options)).regex("[^a]*"));
  const Tokens tokens = allowed(matcher);
  EXPECT_EQ(Tokens(tokens.end() - 2, tokens.end()), (Tokens{kEos, kFirstWord + 1}));
  for (const TokenId token : {kEnd, kFirstWord, 399}) EXPECT_FALSE(matcher.accept(token));
}

TEST(Matcher, DuplicateTokensAreAllAllowed) {
  const Compiler compiler(make_vocabulary({"a", "ab", "ab"}));
  for (const Constraint& constraint : {compiler.regex("ab"), compiler.choice({"ab"})}) {
    Matcher matcher(constraint);
    EXPECT_EQ(allowed(matcher), (Tokens{'a', kFirstWord, kFirstWord + 1, kFirstWord + 2}));
  }
}

TEST(Matcher, OnlyTheFirstTokenLosesItsLeadingSpace) {
  VocabularyOptions options;
  options.strips_leading_space = true;
  const Compiler compiler(make_vocabulary({" a", "  a"}, options));
  Matcher matcher(compiler.regex("aa"));
  EXPECT_EQ(allowed(matcher), (Tokens{' ', 'a', kFirstWord}));
  ASSERT_TRUE(matcher.accept(' '));
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
  matcher.reset();
  ASSERT_TRUE(matcher.accept(kFirstWord));
  EXPECT_EQ(allowed(matcher), Tokens{'a'});

  Matcher spaced(compiler.choice({" a"}));
  EXPECT_EQ(allowed(spaced), (Tokens{' ', kFirstWord + 1}));
  EXPECT_TRUE(spaced.accept_text(" a"));
}

TEST(Matcher, AGrammarMayNameControlAndStopTokens) {
  Matcher matcher(Compiler(make_vocabulary()).ebnf(R"(root ::= <end> <eos> "a" <eos>)"));
  for (const TokenId token : {kEnd, kEos, TokenId{'a'}, kEos}) {
    EXPECT_FALSE(matcher.is_finished());
    EXPECT_EQ(allowed(matcher), Tokens{token});
    ASSERT_TRUE(matcher.accept(token));
  }
  EXPECT_TRUE(matcher.is_finished());
}

TEST(Matcher, ARequestMayNameItsOwnStopTokens) {
  const Constraint constraint = Compiler(make_vocabulary()).regex("[ab]+");
  MatcherOptions options;
  options.stop_token_ids = Tokens{kEnd, 'b'};
  Matcher matcher(constraint, options);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
  ASSERT_TRUE(matcher.accept('a'));
  EXPECT_EQ(allowed(matcher), (Tokens{'a', 'b', kEnd}));
  EXPECT_FALSE(matcher.accept(kEos));
  ASSERT_TRUE(matcher.accept('b'));
  EXPECT_TRUE(matcher.is_finished());
  EXPECT_EQ(allowed(matcher), (Tokens{'b', kEnd}));

  Matcher ordinary(constraint);
  ASSERT_TRUE(ordinary.accept('a'));
  EXPECT_EQ(allowed(ordinary), (Tokens{'a', 'b', kEos}));
}

TEST(Matcher, AStepPastItsLimitAllowsNothing) {
  Limits limits;
  limits.step_work = 0;
  Matcher matcher(Compiler(make_vocabulary(), limits).json());
  MaskRows masks(3, 9);
  EXPECT_TRUE(failure_of([&] {
                matcher.fill_draft_masks(Tokens{'['}, masks.matrix());
              }).starts_with("limit_exceeded"));
  EXPECT_EQ(masks.row(0), Tokens{});
  EXPECT_EQ(masks.row(1), Tokens{});
  EXPECT_TRUE(masks.is_untouched(2));
  ASSERT_TRUE(matcher.accept('-'));
  Mask mask(9, ~0U);
  EXPECT_THROW(matcher.fill_mask(mask), Error);
  EXPECT_EQ(tokens_in(mask), Tokens{});
}

}  // namespace
}  // namespace guideway::matcher_test

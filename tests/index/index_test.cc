#include "index/index.h"

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "guideway/error.h"
#include "index/oracle.h"
#include "support/work.h"
#include "terminal/random_language.h"

namespace guideway::index {
namespace {

using regular::Expr;
using terminal::DfaState;
using terminal::Dice;
using terminal::Encoding;
using terminal::kEncodings;
using terminal::Stores;

Vocabulary vocabulary_of(const std::vector<std::string>& tokens, std::size_t padding = 0) {
  VocabularyOptions options;
  options.eos_token_ids.emplace();
  options.size = tokens.size() + padding;
  return Vocabulary::from_tokens(tokens, options);
}

// Mostly words under a few first characters, so that subtrees are large enough for the shortcuts.
std::string random_token(Dice& dice) {
  static const std::vector<std::u32string> kAlphabets = {
      U"abdnuz", U"abdnuz", U"adnADZ",     U"0129", U"ad09_-",
      U"аб",     U"中文",   U" \n\",\\.a", U"-",    U"–\u2028a"};
  const std::u32string alphabet = dice.pick(kAlphabets);
  std::string token = dice.one_in(3) ? " " : "";
  for (std::size_t left = 1 + dice.below(dice.one_in(30) ? 45 : 8); left > 0; --left) {
    append_utf8(token,
                dice.one_in(12) ? dice.pick(terminal::kTrickyCharacters) : dice.pick(alphabet));
  }
  if (dice.one_in(6)) token.pop_back();
  if (dice.one_in(30) && !token.empty()) token.erase(0, 1);
  if (dice.one_in(40)) {
    token.insert(dice.below(token.size() + 1), 1, static_cast<char>(dice.below(256)));
  }
  return token;
}

Vocabulary random_vocabulary(Dice& dice, std::size_t size) {
  std::vector<std::string> tokens;
  while (tokens.size() < size) tokens.push_back(random_token(dice));
  if (dice.one_in(2)) tokens.emplace_back(300, 'a');
  return vocabulary_of(tokens, dice.below(40));
}

struct Fixture : Stores {
  explicit Fixture(const Vocabulary& vocabulary)
      : index(vocabulary, terminals, &gauge),
        oracle(vocabulary, terminals, index),
        everything(oracle.contents(index.root())) {}

  // Some way into a random language.
  const DfaState* random_state(Dice& dice) {
    const DfaState* state = nullptr;
    while (state == nullptr) {
      const Expr* language = terminal::random_language(*this, dice, 2);
      state = terminals.text(language, dice.pick(kEncodings));
    }
    std::string text;
    while (!dice.one_in(3) && state->continues()) {
      state = terminal::random_step(terminals, state, dice, text);
    }
    if (!dice.one_in(8)) return state;
    const std::vector<std::string_view> prefixes = {"\"", " a", "d"};
    const DfaState* avoiding =
        terminals.avoiding(state, std::span(prefixes).first(1 + dice.below(3)));
    return avoiding != nullptr ? avoiding : state;
  }

  // A scan from the root, then from each exit in turn, as a matcher makes them.
  void check_chain(const DfaState* state, Dice& dice) {
    TrieCursor cursor = index.root();
    std::vector<Rest> rests = oracle.check(cursor, everything, state);
    for (int link = 0; link < 2 && !rests.empty(); ++link) {
      cursor = index.exit(index.scan(cursor, state));
      if (dice.one_in(3)) {
        cursor = index.child(cursor, dice.pick(index.child_bytes(cursor)));
        rests = oracle.contents(cursor);
      }
      state = random_state(dice);
      rests = oracle.check(cursor, rests, state);
    }
  }

  void check_from_child(std::uint8_t byte, const DfaState* state) {
    const TrieCursor cursor = index.child(index.root(), byte);
    oracle.check(cursor, oracle.contents(cursor), state);
  }

  const DfaState* string_body(const Expr* language, Encoding encoding = Encoding::json_any_escape) {
    return terminals.after(terminals.text(language, encoding), "\"");
  }

  const DfaState* at_most(std::uint32_t length) {
    return string_body(expressions.repeat(expressions.any_char(), 0, length));
  }

  Index index;
  Oracle oracle;
  std::vector<Rest> everything;
};

TEST(Index, ASweepAndAWalkFindWhereEachTokenLeavesATerminal) {
  Dice dice(11);
  const Vocabulary vocabulary = random_vocabulary(dice, 1500);
  Fixture fixture(vocabulary);
  const VocabularyTables& tables = *fixture.index.tables();
  TokenSets sets(tables, nullptr);
  TrieCursors cursors(tables.trie(), nullptr);
  const auto words_of = [&](const TokenSet& tokens) {
    std::vector<std::uint32_t> words(tables.mask_words());
    add_to_mask(tokens, words);
    return words;
  };
  using Groups = std::map<const DfaState*, std::vector<std::uint32_t>>;
  const auto groups_of = [&](const std::vector<Outcome>& outcomes) {
    Groups groups;
    for (const Outcome& outcome : outcomes) groups[outcome.state] = words_of(outcome.tokens);
    return groups;
  };
  for (int round = 0; round < 200; ++round) {
    const DfaState* state = fixture.random_state(dice);
    Groups expected;
    for (TokenId id = 0; static_cast<std::size_t>(id) < vocabulary.size(); ++id) {
      const DfaState* end = fixture.terminals.after(state, vocabulary.token_bytes(id));
      if (end == nullptr || vocabulary.token_bytes(id).empty()) continue;
      expected.try_emplace(end, tables.mask_words()).first->second[id / 32] |= 1U << (id % 32);
    }
    TrieSweep sweep(tables, fixture.terminals);
    ASSERT_TRUE(sweep.run({state, nullptr}));
    EXPECT_EQ(groups_of(sweep.outcomes(sets)), expected);
    EXPECT_EQ(groups_of(walk_outcomes(cursors, fixture.terminals, sets, fixture.index.root(),
                                      {state, nullptr})),
              expected);
    fixture.oracle.check(fixture.everything, state, sweep.inside(sets), sweep.reaches_end(),
                         cursors.before(sweep.exits()));
  }
}

TEST(Index, RootHoldsEveryTokenWithText) {
  Dice dice(1);
  const Vocabulary vocabulary = random_vocabulary(dice, 3000);
  std::vector<Rest> expected;
  for (TokenId id = 0; static_cast<std::size_t>(id) < vocabulary.size(); ++id) {
    if (!vocabulary.token_bytes(id).empty()) expected.emplace_back(id, 0);
  }
  EXPECT_EQ(Fixture(vocabulary).everything, expected);
}

TEST(Index, FindsChildrenAndDuplicates) {
  Fixture f(vocabulary_of({"ab", "a", "", "ab", std::string(1, '\0'), "\xFF"}));
  const TrieCursor ab = f.index.child(f.index.child(f.index.root(), 'a'), 'b');
  EXPECT_TRUE(std::ranges::equal(f.index.tokens_at(ab), std::vector{0, 3}));
  EXPECT_TRUE(std::ranges::equal(f.index.child_bytes(f.index.root()), std::vector{0, 97, 255}));
  EXPECT_FALSE(f.index.child(ab, 0));
  EXPECT_FALSE(f.index.child(f.index.root(), 1));
  EXPECT_FALSE(f.index.child(TrieCursor(), 'a'));
  EXPECT_TRUE(f.index.scan(TrieCursor(), f.at_most(3)).list().empty());
}

TEST(Index, TakesAVocabularyWithoutText) {
  Fixture f(vocabulary_of({""}));
  EXPECT_TRUE(f.oracle.check(f.index.root(), {}, f.at_most(3)).empty());
}

TEST(Index, AgreesWithTheOracleOnRandomLanguages) {
  for (std::uint32_t seed = 0; seed < 8 && !HasFailure(); ++seed) {
    Dice dice(seed);
    Fixture f(random_vocabulary(dice, seed == 0 ? 60 : 2500));
    for (int round = 0; round < 60 && !HasFailure(); ++round) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
      f.check_chain(f.random_state(dice), dice);
      f.check_from_child(dice.pick(std::string_view("  a\xE4")), f.random_state(dice));
    }
  }
}

TEST(Index, AgreesWithTheOracleAtEveryLength) {
  Dice dice(2);
  Fixture f(random_vocabulary(dice, 2500));
  const Expr* space = f.chars({{' ', ' '}, {0x2028, 0x2028}});
  const Expr* no_space = f.chars({{' ', ' '}, {0x2028, 0x2028}}, true);
  for (std::uint32_t length = 0; length < 320; length += length < 48 ? 1 : 16) {
    SCOPED_TRACE(length);
    f.oracle.check(f.index.root(), f.everything, f.at_most(length));
    const Expr* word =
        f.expressions.sequence(f.expressions.repeat(no_space, length, length), space);
    f.oracle.check(f.index.root(), f.everything, f.terminals.text(word, Encoding::utf8));
  }
}

TEST(Index, AgreesWithTheOracleOnNumbers) {
  std::vector<std::string> tokens = {"-", ".", "e", "1,", "25]", "-1", ".5", "12.", "007", "12345"};
  for (int value = 0; value < 1000; ++value) tokens.push_back(std::to_string(value));
  Fixture f(vocabulary_of(tokens));
  Dice dice(3);
  for (int round = 0; round < 60; ++round) {
    const std::string bound = std::to_string(dice.below(dice.one_in(2) ? 1000 : 100'000));
    const number::Set* kind = dice.pick(
        std::array{f.numbers.anything(), f.numbers.integers(), f.numbers.multiples_of("7")});
    const DfaState* state =
        f.terminals.number(f.numbers.both(kind, f.numbers.at_most(bound, false)));
    for (std::string text; state != nullptr && text.size() < 3;) {
      f.oracle.check(f.index.root(), f.everything, state);
      state = terminal::random_step(f.terminals, state, dice, text);
    }
  }
}

TEST(Index, SharesWhatIsEqual) {
  Dice dice(4);
  Fixture f(random_vocabulary(dice, 2500));
  const TrieCursor root = f.index.root();
  EXPECT_EQ(&f.index.scan(root, f.at_most(1000)), &f.index.scan(root, f.at_most(1'000'000)));

  const Expr* letters = f.star(f.chars({{'a', 'z'}}));
  const Entry& bare = f.index.scan(root, f.terminals.text(letters, Encoding::utf8));
  ASSERT_NE(bare.bitmap(), nullptr);
  const Expr* either = f.expressions.either(letters, f.expressions.literal("ab\x7F\x7F\x7F"));
  EXPECT_EQ(f.index.scan(root, f.terminals.text(either, Encoding::utf8)).bitmap(), bare.bitmap());

  const TrieCursor exit = f.index.exit(f.index.scan(root, f.string_body(f.expressions.anything())));
  EXPECT_TRUE(exit);
  EXPECT_EQ(f.index.exit(f.index.scan(root, f.at_most(1000))), exit);
}

TEST(Index, AnEmptySetIsNotTakenForTheNextOneKept) {
  Fixture f(vocabulary_of({"a", "b"}));
  const TokenSet none = f.index.keep(std::vector<TokenId>());
  EXPECT_FALSE(none == f.index.keep(std::vector<TokenId>{1}));
}

TEST(Index, AUnionWritesTheSameMaskBeforeAndAfterItIsMerged) {
  Fixture f(vocabulary_of({"a"}, 100'000));
  // Whichever comes first merges it: unite() into a list, or many writes into a bitmap.
  for (const bool unites_first : {false, true}) {
    std::vector<std::uint32_t> expected(f.index.mask_words());
    std::vector<TokenSet> parts;
    for (const TokenId first : {0, 50'000}) {
      std::vector<TokenId> tokens(80);
      std::iota(tokens.begin(), tokens.end(), first);
      add_to_mask(parts.emplace_back(f.index.keep(tokens)), expected);
    }
    TokenSetUnions& unions = f.index.unions();
    if (unites_first) unions.unite(parts);
    for (int round = 0; round < 40; ++round) {
      std::vector<std::uint32_t> mask(expected.size(), ~0U);
      clear_words(mask);
      for (const TokenSet& part : unions.parts_to_write(unions.of(parts))) add_to_mask(part, mask);
      ASSERT_EQ(mask, expected);
    }
    EXPECT_TRUE(unions.of(parts).is_merged);
    std::vector<std::uint32_t> united(expected.size());
    add_to_mask(unions.unite(parts), united);
    EXPECT_EQ(united, expected);
  }
}

TEST(Index, TellsWhenNoTokenReachesTheEnd) {
  Fixture f(vocabulary_of({"ab", "abc", "b!c"}));
  const Expr* letters = f.star(f.chars({{'a', 'z'}}));
  const auto reaches_end = [&](std::string_view last) {
    const Expr* language = f.expressions.sequence(letters, f.expressions.literal(last));
    return f.index.scan(f.index.root(), f.terminals.text(language, Encoding::utf8)).reaches_end();
  };
  EXPECT_TRUE(reaches_end("!"));
  EXPECT_FALSE(reaches_end("?"));
}

TEST(Index, AFreshIndexReusesTheTablesAndReturnsItsMemory) {
  Dice dice(5);
  const Vocabulary vocabulary = random_vocabulary(dice, 2500);
  Fixture f(vocabulary);
  MemoryGauge gauge;
  {
    Index second(f.index.tables(), f.terminals, &gauge);
    Oracle oracle(vocabulary, f.terminals, second);
    for (int round = 0; round < 20; ++round) {
      const DfaState* state = f.random_state(dice);
      oracle.check(second.root(), f.everything, state);
      EXPECT_NE(&second.scan(second.root(), state), &f.index.scan(f.index.root(), state));
    }
    EXPECT_GT(gauge.bytes, 0U);
  }
  EXPECT_EQ(gauge.bytes, 0U);
}

TEST(Index, StaysSoundWhenWorkRunsOut) {
  Dice dice(6);
  Fixture f(random_vocabulary(dice, 2500));
  int refusals = 0;
  for (int round = 0; round < 40; ++round) {
    const DfaState* state = f.random_state(dice);
    try {
      const WorkScope scope("step_work", dice.below(300), 256);
      f.index.exit(f.index.scan(f.index.root(), state));
    } catch (const Error& error) {
      refusals += error.code() == ErrorCode::limit_exceeded;
    }
    f.oracle.check(f.index.root(), f.everything, state);
  }
  EXPECT_GT(refusals, 5);
}

TEST(Index, ServesManyThreadsAtOnce) {
  Dice dice(7);
  Fixture f(random_vocabulary(dice, 1500));
  std::vector<std::thread> threads;
  for (std::uint32_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&f, thread] {
      Dice own(thread / 2);  // Pairs of threads race for the same entries.
      for (int round = 0; round < 30; ++round) f.check_chain(f.random_state(own), own);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

class RealVocabulary : public testing::TestWithParam<const char*> {};

TEST_P(RealVocabulary, AgreesWithTheOracle) {
  if (std::string_view(GUIDEWAY_TEST_DATA).empty()) GTEST_SKIP() << "GUIDEWAY_TEST_DATA is not set";
  VocabularyOptions options;
  options.eos_token_ids.emplace();
  const auto folder = std::filesystem::path(GUIDEWAY_TEST_DATA) / "tokenizers" / GetParam();
  Fixture f(Vocabulary::from_file(folder, options));
  const Expr* name = f.star(f.chars({{'a', 'z'}, {'A', 'Z'}, {'0', '9'}, {'_', '_'}}));
  Dice dice(8);
  f.check_chain(f.string_body(f.expressions.anything()), dice);
  f.check_chain(f.terminals.text(name, Encoding::utf8), dice);
  f.check_from_child(' ', f.terminals.text(name, Encoding::utf8));
  for (const std::uint32_t length : {3, 40}) f.check_chain(f.at_most(length), dice);
  for (int round = 0; round < 10; ++round) {
    const DfaState* state = f.string_body(terminal::random_language(f, dice, 2), kEncodings[1]);
    if (state != nullptr) f.oracle.check(f.index.root(), f.everything, state);
  }
}

INSTANTIATE_TEST_SUITE_P(Index, RealVocabulary, testing::Values("llama2", "llama3", "gemma3"));

}  // namespace
}  // namespace guideway::index

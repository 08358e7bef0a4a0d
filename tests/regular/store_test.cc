#include "regular/store.h"

#include <gtest/gtest.h>

#include <thread>

#include "frontend/regex/regex.h"
#include "guideway/error.h"
#include "regular/model.h"
#include "support/fair_mutex.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

class StoreTest : public testing::Test {
 protected:
  const Expr* re(std::string_view pattern) { return regex::full_match(store, pattern); }
  const Expr* sized(std::string_view pattern, std::uint32_t min, std::uint32_t max) {
    return store.both(re(pattern), store.repeat(store.any_char(), min, max));
  }
  std::size_t states(const Expr* expr) { return reachable(store, expr, 100'000).size(); }

  Store store;
};

TEST_F(StoreTest, SetsHoldOnlyScalarValues) {
  EXPECT_EQ(store.chars({{{0xD800, 0xDFFF}}}), store.nothing());
  EXPECT_EQ(store.chars({{{0, 0xFFFFFFFF}}}), store.any_char());
  EXPECT_EQ(store.chars({}, true), store.any_char());
  EXPECT_EQ(store.count(store.any_char(), ~0U), 0x110000U - 0x800U);
  EXPECT_EQ(store.chars({{{'d', 'f'}, {'a', 'c'}, {'z', 'y'}}}), re("[a-f]"));
  EXPECT_FALSE(store.matches(store.anything(), "\xED\xA0\x80"));
  EXPECT_THROW(store.literal("\xFF"), Error);
}

TEST_F(StoreTest, EqualFormsAreOnePointer) {
  EXPECT_EQ(re("ab|cd|ab"), re("cd|ab"));
  EXPECT_EQ(re("(ab)é"), store.literal("abé"));
  EXPECT_EQ(re("(a{2,3}){2,4}"), re("a{4,12}"));
  EXPECT_NE(re("(a{3}){2,4}"), re("a{6,12}"));
  EXPECT_EQ(re("xa{1,3}b|xa{4,9}b"), re("xa{1,9}b"));
  EXPECT_EQ(sized("[a-z]+", 2, 5), re("[a-z]{2,5}"));
  EXPECT_EQ(sized("ab?c", 1, 9), re("ab?c"));
  EXPECT_EQ(store.both(re("ab*"), store.complement(re("ab*"))), store.nothing());
}

TEST_F(StoreTest, RecognisesLengthLimits) {
  EXPECT_TRUE(limits_only_length(store.anything()));
  EXPECT_TRUE(limits_only_length(store.empty_string()));
  EXPECT_TRUE(limits_only_length(store.complement(re("[^]{0,4}"))));
  EXPECT_FALSE(limits_only_length(re(".{0,4}")));
  EXPECT_FALSE(limits_only_length(store.nothing()));
}

TEST_F(StoreTest, HugeCountsCostNoWork) {
  const WorkScope scope("test", 2000, 256);
  EXPECT_FALSE(store.is_empty(sized("[a-z]+@[a-z]+", 0, 1'000'000)));
  EXPECT_FALSE(store.is_empty(sized("[a-z]+@[a-z]+", 1'000'000, 1'000'000)));
  EXPECT_FALSE(store.is_empty(sized("(ab)+", 1'000'000, kUnbounded)));
  EXPECT_FALSE(store.is_empty(sized("(ab)+", 999'990, 1'000'000)));
  EXPECT_TRUE(store.is_empty(sized("(ab){600000}", 0, 1'000'000)));
  EXPECT_NE(after(store, re("((ab{100000}){100000}){100000}"), "abbb"), nullptr);
  EXPECT_EQ(store.count(re("[ab]{0,1000000}"), 1000), 1000U);
}

TEST_F(StoreTest, CountsDoNotMultiplyStates) {
  EXPECT_LE(states(re(".*x{0,1000}")), 2U);
  EXPECT_LE(states(re(".*x{1000}")), 1002U);
  const WorkScope scope("test", 200'000, 256);
  EXPECT_TRUE(store.matches(re(R"((a{1,63}\.?){1,127})"), std::string(3000, 'a')));
}

TEST_F(StoreTest, LookaroundInALoopLeavesFewStates) {
  for (const char* pattern : {"((?!.*x)a*a)*", R"((\b\w+\b ?)*)", "((?=.*b)(?<!aa)[ab]*a|b)*"}) {
    EXPECT_LE(states(re(pattern)), 40U) << pattern;
  }
}

TEST_F(StoreTest, FarCountsAreForgotten) {
  const auto near = [&](const Expr* expr) { return store.truncate_counts(expr, 20); };
  EXPECT_EQ(near(re("a{0,500}b")), re("a*b"));
  EXPECT_EQ(near(re("a{300,500}b")), near(re("a{40}b")));
  EXPECT_EQ(near(re("a{0,20}b")), re("a{0,20}b"));
  EXPECT_EQ(near(sized("a+@b+", 0, 500)), re("a+@b+"));
  EXPECT_EQ(near(sized("a+@b+", 100, 500)), near(sized("a+@b+", 99, 499)));
  EXPECT_EQ(near(sized("(?=.*a)(?=.*b).*", 0, 500)), re("(?=.*a)(?=.*b).*"));
  // After 20 letters a, the 30 letters b would no longer fit.
  EXPECT_EQ(after(store, near(sized("a*b{30}", 0, 45)), std::string(20, 'a')), nullptr);
}

TEST_F(StoreTest, CountsAndFindsStrings) {
  EXPECT_EQ(store.count(re("red|green|blue|re[a-d]"), 100), 6U);
  EXPECT_EQ(store.count(store.both(re("(aa)*"), re("(aaa)*")), ~std::uint64_t{0}),
            ~std::uint64_t{0});
  EXPECT_EQ(store.count(re("[^]{9}"), ~std::uint64_t{0}), ~std::uint64_t{0});
  EXPECT_EQ(shortest(store, store.both(re("(aa)+"), re("(aaa)+"))), "aaaaaa");
  EXPECT_EQ(shortest(store, store.both(re("(aa)*"), re("a(aa)*"))), std::nullopt);
}

TEST_F(StoreTest, PartsAUnionOnlyWhereItsCountsDiverge) {
  const auto strands_after = [&](const char* pattern, const char* text) {
    const std::span<const Expr* const> parts =
        store.partial_derivatives(after(store, re(pattern), text));
    return std::set(parts.begin(), parts.end());
  };
  EXPECT_EQ(strands_after("[ab]*a[ab]{20}", "abba"),
            (std::set{re("[ab]*a[ab]{20}"), re("[ab]{20}"), re("[ab]{17}")}));
  EXPECT_EQ(strands_after("[ab]*a[ab]{20}", "a"), (std::set{re("[ab]*a[ab]{20}"), re("[ab]{20}")}));
  EXPECT_EQ(strands_after("[ab]*a[ab]{8}[ab][ab]{9}[ab][ab]", "a").size(), 2U);
  EXPECT_TRUE(strands_after("(x{20}|x{13}){1,999}", std::string(30, 'x').c_str()).empty());
  EXPECT_TRUE(strands_after("[ab]*a[ab]{4}", "abba").empty());
  EXPECT_TRUE(strands_after("[^]*[0-9]{40}", "123").empty());
}

TEST_F(StoreTest, ARunOfOptionalPartsCostsLinearWorkForEachCharacter) {
  constexpr std::size_t kParts = 2000;
  std::string pattern;
  for (std::size_t i = 0; i < kParts; ++i) pattern += "a?b?";
  const Expr* expr = re(pattern);
  const WorkScope scope("test", 200 * kParts, 8);
  EXPECT_TRUE(store.matches(expr, "aabba"));
}

TEST_F(StoreTest, MentionsFitALengthExactlyIfSomeStringHasThemAll) {
  const std::vector<std::string> texts = all_strings({"a", "b"}, 10);
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> words(2 + random() % 3);
    const Expr* all = store.anything();
    for (std::string& word : words) {
      word = texts[3 + random() % 28];
      all = store.both(all, store.containing(store.literal(word)));
    }
    const std::string& prefix = texts[random() % 15];
    const auto first = std::ranges::find_if(texts, [&](const std::string& rest) {
      return std::ranges::all_of(words, [&](const std::string& word) {
        return (prefix + rest).find(word) != std::string::npos;
      });
    });
    for (int i = 0; i < 6; ++i) {
      const std::uint32_t most = random() % 11;
      const Expr* limited =
          store.both(after(store, all, prefix), store.repeat(store.any_char(), 0, most));
      ASSERT_EQ(store.is_empty(limited), first == texts.end() || first->size() > most) << round;
    }
  }
}

TEST_F(StoreTest, WordsThatHaveBegunInDifferentTextsMayShareTheirEnds) {
  EXPECT_FALSE(store.is_empty(store.both(sized("(bc|[^]*abc)[^]*", 0, 2), re("(b|[^]*zb)[^]*"))));
}

TEST_F(StoreTest, ADozenMentionsNeedLittleWorkAtTheirLimit) {
  const Expr* all = store.anything();
  for (char first = 'a'; first < 'm'; ++first) {
    // Each ends with the letter that the next starts with.
    all = store.both(all, store.containing(store.literal(
                              std::string{first, '-', first, '+', static_cast<char>(first + 1)})));
  }
  const WorkScope scope("test", 200'000, 256);
  EXPECT_TRUE(store.is_empty(store.both(all, store.repeat(store.any_char(), 0, 48))));
  EXPECT_FALSE(store.is_empty(store.both(all, store.repeat(store.any_char(), 0, 49))));
}

TEST_F(StoreTest, BoundsTheWayToAStringThatIsNew) {
  EXPECT_EQ(store.new_string_bound(re("[ab]*")), 32U);
  EXPECT_EQ(store.new_string_bound(re("x-[0-9a-f]+|id")), 10U);
  EXPECT_EQ(store.new_string_bound(re("[a-z]{1,20}")), 20U);
  EXPECT_EQ(store.new_string_bound(re("a+")), kUnbounded);
}

TEST(FairMutex, LetsAWaitingThreadIn) {
  FairMutex mutex;
  int visits = 0;
  mutex.lock();
  std::thread visitor([&] {
    const std::lock_guard lock(mutex);
    ++visits;
  });
  while (visits == 0) mutex.give_way();
  EXPECT_EQ(visits, 1);
  mutex.unlock();
  visitor.join();
}

TEST_F(StoreTest, LongSearchesThatTakeTurnsAgree) {
  const Expr* empty = store.both(re("[ab]*a[ab]{11}"), re("[ab]*b[ab]{11}"));
  const Expr* inhabited = store.either(store.sequence(empty, re("c")),
                                       store.both(re("[ab]*a[ab]{11}"), re("(bbb)+(ab){40}")));
  std::thread other([&] { EXPECT_TRUE(store.is_empty(empty)); });
  EXPECT_FALSE(store.is_empty(inhabited));
  EXPECT_TRUE(store.is_empty(empty));
  other.join();
}

TEST_F(StoreTest, LongSequencesAndWideUnionsNeedNoDeepRecursion) {
  const WorkScope scope("test", 20'000'000, 8);
  const std::string text(100'000, 'a');
  EXPECT_TRUE(store.matches(re(text + "b{99}$"), text + std::string(99, 'b')));
  EXPECT_TRUE(store.matches(store.truncate_counts(re(text + "b{0,99}"), 9), text));
  EXPECT_NE(after(store, re(text + "\\b"), "aaa"), nullptr);
  std::vector<const Expr*> words;
  for (char32_t i = 0; i < 30'000; ++i) {
    std::string word;
    append_utf8(word, 0x4E00 + i % 5000);
    words.push_back(store.literal(word + std::to_string(i)));
  }
  EXPECT_EQ(store.count(store.either(words), 1'000'000), words.size());
}

TEST_F(StoreTest, StaysSoundWhenWorkRunsOut) {
  const auto is_empty = [&] {
    return store.is_empty(store.both(re("(?=.*b)(?<!b)([ab]{7})*"), re("a{3}([ab]{7})*\\b")));
  };
  std::size_t work = 1;
  for (;; work += 3) {
    const WorkScope scope("test", work, 256);
    try {
      EXPECT_TRUE(is_empty());
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::limit_exceeded);
    }
  }
  EXPECT_GT(work, 10U);
  EXPECT_EQ(shortest(store, re("(?=.*b)(?<!b)([ab]{7})*")), "aaaaaab");
}

TEST_F(StoreTest, ThreadsSeeTheSameStates) {
  std::vector<std::vector<const Expr*>> seen(4);
  std::vector<std::thread> threads;
  threads.reserve(seen.size());
  for (std::vector<const Expr*>& mine : seen) {
    threads.emplace_back([&] {
      for (const Expr* state : reachable(store, sized("[ab]*a[ab]{6}\\b", 0, 40), 3000)) {
        mine.push_back(store.truncate_counts(state, 4));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::vector<const Expr*>& mine : seen) EXPECT_EQ(mine, seen[0]);
}

}  // namespace
}  // namespace guideway::regular

#include "number/store.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "guideway/error.h"
#include "number/text.h"
#include "number/walk.h"
#include "support/work.h"

namespace guideway::number {
namespace {

using Texts = std::vector<std::string>;

std::optional<ErrorCode> error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

class NumberStore : public testing::Test {
 protected:
  const Set* between(std::string_view low, std::string_view high, bool open = false) {
    return store.both(store.at_least(low, open), store.at_most(high, open));
  }
  const Set* whole(const Set* set) { return store.both(store.integers(), set); }
  const Set* without(const Set* a, const Set* b) { return store.both(a, store.complement(b)); }
  const Set* values(const Texts& texts) {
    return store.values(std::vector<std::string_view>(texts.begin(), texts.end()));
  }

  void expect(const Set* set, const Texts& accepted, const Texts& rejected,
              const Texts& dead = {}) {
    for (const std::string& text : accepted) EXPECT_TRUE(accepts(store, set, text)) << text;
    for (const std::string& text : rejected) EXPECT_FALSE(accepts(store, set, text)) << text;
    for (const std::string& text : dead) EXPECT_EQ(walk(store, set, text), nullptr) << text;
  }

  // A random member's text, mostly long and with runs of 0 and 9. Fails at a dead end.
  std::string sample(const Set* set) {
    std::string text;
    for (const Prefix* prefix = store.start(set);;) {
      std::string choices;
      for (const char byte : kAlphabet) {
        const bool repeats = !text.empty() && byte == text.back() && (byte == '0' || byte == '9');
        if (store.next(prefix, byte) != nullptr) choices.append(repeats ? 100 : 1, byte);
      }
      if (choices.empty() || (is_complete(prefix) && random() % 30 == 0)) {
        EXPECT_TRUE(is_complete(prefix)) << text;
        return text;
      }
      text += choices[random() % choices.size()];
      prefix = store.next(prefix, text.back());
    }
  }

  void expect_doubles(const Set* set, const std::function<bool(double)>& is_valid) {
    for (int i = 0; i < 1000; ++i) {
      const std::string text = sample(set);
      const double value = std::strtod(text.c_str(), nullptr);
      ASSERT_TRUE(std::isfinite(value) && is_valid(value)) << text;
      ASSERT_EQ(value == 0, canonical(text) == "0") << text;
    }
  }

  std::size_t count_prefixes(const Set* set) {
    std::unordered_set<const Prefix*> seen{nullptr, store.start(set)};
    for (std::vector<const Prefix*> pending{store.start(set)}; !pending.empty();) {
      const Prefix* prefix = pending.back();
      pending.pop_back();
      for (const char byte : kAlphabet) {
        const Prefix* next = store.next(prefix, byte);
        if (seen.insert(next).second) pending.push_back(next);
      }
    }
    return seen.size() - 1;
  }

  Store store;
  std::mt19937_64 random{1};
};

TEST_F(NumberStore, FollowsTheJsonGrammar) {
  expect(
      store.anything(),
      {"0", "-0", "-0.0", "0e0", "0e999", "3e4", "3.0E-4", "1e+20", "1e-05", "12e3", "0.1e001"},
      {"", "-", "3.", "3e", "3e+"},
      {".5", "+3", "3.e", "00", "-00", "--", "1.2.", "1e1e", "1e1.", "1e+-", "1e0000", "N", "1 "});
  expect(store.integers(), {"0", "-7", std::string(40, '9')}, {"-"},
         {"-0", "01", "1.", "1e", std::string(41, '1')});
}

TEST_F(NumberStore, BoundsApplyToTheValue) {
  expect(between("-2", "3"), {"-0.25", "-2", "-2.0", "0", "2.999", "3.0", "0.30e1"},
         {"-2.01", "3.01", "3.5", "30", "-3"});
  expect(between("0", "1", true), {"0.5", "0.99999999", "0.9999999999999999", "5e-324"},
         {"0", "0.0", "1", "1.0", "0.99999999999999999", "1e-324"}, {"-"});
  expect(between("0", "0.5"), {"1e-05", "2.5e-07", "0.5"}, {"1e5", "0.1e1", "6e-1", "-1e-05"});
  expect(whole(between("-9007199254740991", "9007199254740991")),
         {"9007199254740991", "-9007199254740991"}, {}, {"9007199254740992", "-9007199254740992"});
  expect(whole(store.at_least("9007199254740992", true)), {"9007199254740993"},
         {"9007199254740992"});
}

TEST_F(NumberStore, BoundsAndValuesOfAnySize) {
  expect(whole(store.at_least("1e308", false)), {"1" + std::string(308, '0')},
         {std::string(308, '9')});
  expect(whole(store.at_most("-1e400", true)), {"-1" + std::string(399, '0') + "1"},
         {"-1" + std::string(400, '0')});
  const std::string sixty = "123456789012345678901234567890123456789012345678901234567891";
  expect(values({sixty, "0." + sixty}), {sixty, "0." + sixty, sixty + "e-60"}, {}, {sixty + "0"});
  expect(whole(store.multiples_of("7e50")), {"0", "14" + std::string(50, '0')}, {"7"});
  EXPECT_EQ(store.start(between("-1e400", "1e400")), store.start(store.anything()));
  EXPECT_EQ(store.start(store.at_least("1e400", false)), nullptr);
  EXPECT_EQ(store.start(between("0", "1e-400", true)), nullptr);

  const WorkScope scope("work", 10'000, 10);
  EXPECT_EQ(store.start(whole(store.at_least("1e99999999999999999999", false))), nullptr);
  expect(whole(between("1e-99999999999", "1e99999999999", true)), {"1"}, {"0"});
  expect(store.multiples_of("3e99999999999"), {"0.0"}, {}, {"3"});
  expect(store.multiples_of("3e-99999999999"), {"0.12"}, {"0.1"});
}

TEST_F(NumberStore, Steps) {
  expect(store.multiples_of("0.01"), {"19.99", "1.100", "1999e-2", "0.001e1"}, {"0.001", "1e-3"});
  expect(store.multiples_of("2.5"), {"7.5", "-10", "1e1", "0"}, {"2", "1.25", "25e-2"});
  expect(whole(store.multiples_of("429")), {"858", "429000"}, {"428"});
  expect(store.multiples_of("0.123456789"), {"0.246913578", "123456789"}, {"1e308", "0.12345679"});
  expect(whole(store.multiples_of("1e-8")), {"12391239123"}, {}, {"1."});
  expect(whole(store.multiples_of("9999999999999999999")), {"19999999999999999998"},
         {"19999999999999999999"});
  EXPECT_EQ(whole(store.multiples_of("0.5")), store.integers());
  EXPECT_EQ(store.both(store.multiples_of("0.4"), store.multiples_of("2.5")),
            store.multiples_of("10"));
}

TEST_F(NumberStore, PlainDigitsSurviveTheAlgebra) {
  expect(values({"2", "3.0", "1e2"}), {"2", "3", "3.00", "100", "0.1E3"}, {"2.0", "2e0"});
  expect(store.either(store.integers(), between("0", "1")), {"1.0", "2"}, {"2.0"});
  expect(whole(values({"3.0"})), {"3"}, {}, {"3."});
  EXPECT_EQ(store.complement(store.complement(store.integers())), store.integers());
  EXPECT_EQ(without(store.integers(), values({"0.5"})), store.integers());
  EXPECT_EQ(whole(between("0.1", "0.9")), store.nothing());
}

TEST_F(NumberStore, NonIntegersStaySoAsDoubles) {
  expect(store.complement(store.integers()),
         {"1.5", "3.141592653589793", "0.30000000000000004", "1.00000000000001", "1e-300"},
         {"1", "1.0", "15e-0", "1.00000000000000000001", "0.99999999999999999999",
          "9007199254740993.5"});
}

TEST_F(NumberStore, SamplesAreValidOnceReadAsDoubles) {
  const Set* fractions = store.complement(store.integers());
  expect_doubles(store.anything(), [](double) { return true; });
  expect_doubles(store.at_least("1.7e308", true), [](double v) { return v > 1.7e308; });
  expect_doubles(between("0", "1e-322", true), [](double v) { return v > 0 && v < 1e-322; });
  expect_doubles(between("0.9", "1", true), [](double v) { return v > 0.9 && v < 1; });
  expect_doubles(without(between("0.99", "1.01"), values({"1"})), [](double v) { return v != 1; });
  expect_doubles(fractions, [](double v) { return v != std::floor(v); });
  expect_doubles(store.both(fractions, between("8.9999", "9.0001")),
                 [](double v) { return v != 9; });
  expect_doubles(without(store.at_least("1e12", false), store.multiples_of("3")),
                 [](double v) { return v >= 1e12 && std::fmod(v, 3) != 0; });
  expect_doubles(store.both(fractions, store.multiples_of("0.25")),
                 [](double v) { return v != std::floor(v) && std::fmod(v, 0.25) == 0; });
  expect_doubles(store.both(between("5", "6"), store.multiples_of("0.123456789")),
                 [](double v) { return v > 5 && v < 6; });
}

TEST_F(NumberStore, EveryDoubleCanBeWritten) {
  for (int i = 0; i < 3000; ++i) {
    const auto value = std::bit_cast<double>(random() >> (i % 10 == 0 ? i % 64 : 0));
    if (!std::isfinite(value)) continue;
    const auto shortest = [](double v) {
      std::array<char, 32> text{};
      const auto end = std::to_chars(text.begin(), text.end(), v, std::chars_format::scientific);
      return std::string(text.data(), end.ptr);
    };
    const Set* neighbours = between(shortest(std::nextafter(value, -INFINITY)),
                                    shortest(std::nextafter(value, INFINITY)), true);
    ASSERT_TRUE(accepts(store, store.anything(), shortest(value))) << shortest(value);
    ASSERT_TRUE(accepts(store, neighbours, shortest(value))) << shortest(value);
    ASSERT_EQ(store.count(neighbours, 10), 1U) << shortest(value);
  }
}

TEST_F(NumberStore, PrefixesAreFewAndShared) {
  EXPECT_EQ(count_prefixes(store.integers()), 43U);
  EXPECT_LE(count_prefixes(whole(between("0", "65535"))), 12U);
  EXPECT_LE(count_prefixes(whole(store.multiples_of("15"))), 15U * 41);
  EXPECT_EQ(walk(store, whole(store.at_least("7", false)), "12"),
            walk(store, store.integers(), "-34"));
  EXPECT_EQ(walk(store, whole(between("0", "255")), "1"),
            walk(store, whole(between("3", "999")), "7"));
  EXPECT_EQ(walk(store, between("-90", "90"), "4.5"), walk(store, between("0", "75"), "5.1"));
}

TEST_F(NumberStore, Counts) {
  const WorkScope scope("work", 100'000, 10);
  constexpr std::uint64_t kMany = 1'000'000'000'000;
  EXPECT_EQ(store.count(whole(between("-5", "1e12")), UINT64_MAX), kMany + 6);
  EXPECT_EQ(store.count(store.integers(), UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(store.count(store.both(between("0", "10"), store.multiples_of("0.01")), kMany), 1001U);
  EXPECT_EQ(store.count(between("1", "2"), UINT64_MAX), (std::uint64_t{1} << 52) + 1);
  EXPECT_EQ(store.count(values({"1", "1.0", "0.1", "0.10000000000000000001", "1e400"}), 9), 2U);
  EXPECT_EQ(store.count(values({"9007199254740992", "9007199254740993"}), 9), 2U);
  EXPECT_EQ(store.count(store.complement(store.integers()), kMany), kMany);
  EXPECT_EQ(store.count(store.both(between("1e9", "2e9"), store.multiples_of("1e-8")), kMany),
            kMany);
  EXPECT_EQ(store.count(store.anything(), 0), 0U);
}

TEST_F(NumberStore, ListsPlainIntegers) {
  const auto listed = store.listed_spellings(values({"30", "-0", "-2", "30"}));
  ASSERT_TRUE(listed);
  EXPECT_EQ(Texts(listed->begin(), listed->end()), (Texts{"-2", "0", "30"}));
  EXPECT_FALSE(store.listed_spellings(values({"1", "2.0"})));
  EXPECT_FALSE(store.listed_spellings(store.integers()));
}

TEST_F(NumberStore, LongListsTakeLinearWork) {
  Texts texts;
  for (int i = 0; i < 100'000; ++i) texts.push_back(std::to_string(i * 7));
  const WorkScope scope("work", 100 * texts.size(), 10);
  const Set* listed = values(texts);
  expect(listed, {"0", "699993", "343"}, {"1", "699994"});
  EXPECT_EQ(store.count(listed, UINT64_MAX), texts.size());
  texts.resize(5000);
  expect(store.complement(values(texts)), {"1", "7.5", "35000"}, {"7", "0.7e1", "34993"});
  expect(without(store.integers(), values(texts)), {"1", "35000"}, {"7", "34993"});
}

TEST_F(NumberStore, RefusesBadInput) {
  for (const char* text : {"", "01", "1.", ".5", "+1", "1e", "1 ", "NaN", "-"}) {
    EXPECT_EQ(error_of([&] { store.at_least(text, false); }), ErrorCode::syntax) << text;
  }
  EXPECT_EQ(error_of([&] { store.multiples_of("0.0"); }), ErrorCode::syntax);
  EXPECT_EQ(error_of([&] { store.multiples_of("-2"); }), ErrorCode::syntax);
  EXPECT_EQ(error_of([&] { store.multiples_of(std::string(21, '1')); }), ErrorCode::unsupported);
  EXPECT_EQ(error_of([&] {
              store.both(store.multiples_of("99999999977"), store.multiples_of("99999999947"));
            }),
            ErrorCode::unsupported);
}

TEST_F(NumberStore, StaysSoundWhenWorkRunsOut) {
  const auto run = [&] {
    const Set* set = without(between("0.5", "77", true), store.multiples_of("2.5"));
    expect(set, {"2.25"}, {"7.5"});
  };
  std::size_t work = 0;
  while (error_of([&] {
    const WorkScope scope("work", ++work, 10);
    run();
  })) {
  }
  EXPECT_GT(work, 10U);
  run();
}

TEST_F(NumberStore, ThreadsAgree) {
  std::array<std::vector<const Prefix*>, 4> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::vector<const Prefix*>& result : results) {
    threads.emplace_back([&] {
      for (int i = 1; i < 500; ++i) {
        result.push_back(walk(store, between("0", std::to_string(i)), "12.5"));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::vector<const Prefix*>& result : results) EXPECT_EQ(result, results.front());
}

TEST(NumberText, ComparesAndNormalises) {
  EXPECT_TRUE(std::is_eq(compare("-0.0", "0e5")));
  EXPECT_TRUE(std::is_lt(compare("-10", "-9.5")));
  EXPECT_TRUE(std::is_gt(compare("1e-400", "0")));
  EXPECT_TRUE(std::is_gt(compare("0.10000000000000000001", "1e-1")));
  EXPECT_EQ(canonical("2.50"), "25e-1");
  EXPECT_EQ(canonical("-1200"), canonical("-0.12E+4"));
  EXPECT_TRUE(is_integer("1.5e1"));
  EXPECT_FALSE(is_integer("15e-1"));
}

TEST(NumberText, ReadsCounts) {
  EXPECT_EQ(read_count("2.0"), 2U);
  EXPECT_EQ(read_count("-0"), 0U);
  EXPECT_EQ(read_count("1e3"), 1000U);
  EXPECT_EQ(read_count("18446744073709551614"), UINT64_MAX - 1);
  EXPECT_EQ(read_count("18446744073709551616"), UINT64_MAX);
  EXPECT_EQ(read_count("1e400"), UINT64_MAX);
  EXPECT_EQ(read_count("2.5"), std::nullopt);
  EXPECT_EQ(read_count("-1"), std::nullopt);
}

}  // namespace
}  // namespace guideway::number

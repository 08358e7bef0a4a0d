#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "frontend/regex/regex.h"
#include "guideway/error.h"
#include "regular/quote_source.h"
#include "regular/store.h"
#include "regular/suffix_array.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

// Random, periodic or a mix of the two, in a few letters.
std::u32string random_text(std::mt19937& rng, std::size_t most) {
  const std::size_t size = rng() % (most + 1);
  const std::size_t letters = 1 + rng() % 3;
  const std::size_t period = 1 + rng() % 6;
  const std::size_t rarity = 1 + rng() % 40;
  std::u32string text;
  while (text.size() < size) {
    const bool repeats = text.size() >= period && rng() % rarity != 0;
    text += repeats ? text[text.size() - period] : static_cast<char32_t>('a' + rng() % letters);
  }
  return text;
}

const Expr* by_characters(Store& store, std::u32string_view chars) {
  CutText text(chars);
  for (std::size_t i = 0; i < chars.size(); ++i) text.cut(i);
  return store.quotes(text);
}

// Every string of a finite language of ASCII. No transition may lead to a dead end.
void list(Store& store, const Expr* expr, std::string& prefix, std::set<std::string>& strings) {
  const std::size_t before = strings.size();
  if (accepts_empty(expr)) strings.insert(prefix);
  for (const Transition& move : store.transitions(expr)) {
    for (const CharRange range : move.chars->ranges) {
      for (char32_t c = range.first; c <= range.last; ++c) {
        prefix += static_cast<char>(c);
        list(store, move.target, prefix, strings);
        prefix.pop_back();
      }
    }
  }
  EXPECT_TRUE(prefix.empty() || strings.size() > before) << prefix;
}

TEST(SuffixArray, AgreesWithSorting) {
  std::mt19937 rng(1);
  for (int round = 0; round < 1000; ++round) {
    std::u32string text = random_text(rng, round % 10 == 0 ? 600 : 30);
    if (round % 3 == 0) std::ranges::replace(text, U'b', U'\U0010FFFF');
    if (round % 5 == 0) std::ranges::replace(text, U'c', U'\0');
    std::vector<std::uint32_t> expected(text.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](auto i) { return std::u32string_view(text).substr(i); });
    ASSERT_TRUE(std::ranges::equal(sort_suffixes(text), expected)) << round;
  }
}

TEST(Quotes, TheEarliestOccurrenceIsFoundAcrossBlocks) {
  std::mt19937 rng(2);
  for (int round = 0; round < 30; ++round) {
    Store store;
    const std::u32string text = U"c" + random_text(rng, 4000) + U"ab";
    for (const std::u32string_view word : {U"a", U"b", U"ab"}) {
      Quote quote = store.as_quote(by_characters(store, text));
      for (const char32_t c : word) quote.at = quote.source->after(quote.at, c);
      ASSERT_EQ(quote.source->earliest(quote.at), text.find(word) + word.size());
    }
  }
}

TEST(Quotes, AgreeWithAListOfThePieces) {
  const std::array patterns = {"",        "ab",     "^a+$",      "^(ab)*$",  "c$",
                               "^.{20}b", "b.{18}", "^(?!.*aa)", "(?<=a)b$", "^[ab]{3,40}$"};
  std::mt19937 rng(3);
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    Store store;
    const std::u32string chars = random_text(rng, 70);
    CutText text(chars);
    std::set<std::size_t> cuts = {0, chars.size()};
    // Everywhere, before each `b`, or at random.
    text.cuts_follow_text = round % 3 != 2;
    for (std::size_t i = 0; i < chars.size(); ++i) {
      if (round % 3 == 0 || (round % 3 == 1 ? chars[i] == 'b' : rng() % 4 == 0)) cuts.insert(i);
    }
    for (const std::size_t cut : cuts) text.cut(cut);
    const auto min = static_cast<std::uint32_t>(rng() % 2 == 0 ? 0 : rng() % 24);
    const auto max = static_cast<std::uint32_t>(rng() % 2 == 0 ? kUnbounded : min + rng() % 20);
    const Expr* other = regex::search(store, patterns[rng() % patterns.size()]);
    if (round % 7 == 0) other = by_characters(store, random_text(rng, 70));
    if (round % 4 == 0) other = store.complement(other);
    other = store.both(other, store.repeat(store.any_char(), min, max));

    std::set<std::string> expected;
    for (const std::size_t begin : cuts) {
      for (auto end = cuts.find(begin); end != cuts.end(); ++end) {
        const std::string piece(chars.data() + begin, chars.data() + *end);
        if (store.matches(other, piece)) expected.insert(piece);
      }
    }
    const Expr* language = store.both(store.quotes(text), other);
    ASSERT_EQ(store.is_empty(language), expected.empty());
    std::string prefix;
    std::set<std::string> strings;
    list(store, language, prefix, strings);
    ASSERT_EQ(strings, expected);
    ASSERT_EQ(store.count(language, 100'000), expected.size());
  }
}

TEST(Quotes, EqualTextsShareOneSourceWhichTheGaugeCounts) {
  MemoryGauge gauge;
  {
    Store store(&gauge);
    const std::u32string text(100'000, U'a');
    const Expr* quotes = by_characters(store, text);
    const std::size_t held = gauge.bytes;
    EXPECT_GT(held, 8 * text.size());
    EXPECT_LT(held, 12 * text.size());
    EXPECT_EQ(by_characters(store, std::u32string(text)), quotes);
    EXPECT_EQ(gauge.bytes, held);
    EXPECT_NE(store.quotes(CutText(text)), quotes);
  }
  EXPECT_EQ(gauge.bytes, 0U);
}

TEST(Quotes, BuildingIsMeteredAndLeavesTheStoreSound) {
  Store store;
  const std::u32string text(1'000'000, U'a');
  {
    const WorkScope scope("compile_work", 100'000, 256);
    EXPECT_THROW(by_characters(store, text), Error);
  }
  EXPECT_EQ(greatest_length(by_characters(store, text)), text.size());
}

}  // namespace
}  // namespace guideway::regular

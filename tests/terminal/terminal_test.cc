#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "support/format.h"
#include "terminal/completion_bound.h"
#include "terminal/random_language.h"
#include "terminal/store.h"

namespace guideway::terminal {
namespace {

using regular::Expr;

std::string utf8(char32_t c) {
  std::string text;
  append_utf8(text, c);
  return text;
}

// What the bytes spell, according to an independent JSON reader and writer.
std::optional<std::string> decode(const std::string& bytes, Encoding encoding) {
  if (encoding == Encoding::utf8) {
    const auto dump = [&](nlohmann::json::error_handler_t handler) {
      return nlohmann::json(bytes).dump(-1, ' ', false, handler);
    };
    const bool valid = dump(nlohmann::json::error_handler_t::ignore) ==
                       dump(nlohmann::json::error_handler_t::replace);
    return valid ? std::optional(bytes) : std::nullopt;
  }
  if (!bytes.starts_with('"') || !bytes.ends_with('"')) return std::nullopt;
  const auto value = nlohmann::json::parse(bytes, nullptr, false);
  // The reader takes a zero byte for the end of its input.
  if (!value.is_string() || bytes.find('\0') != std::string::npos) return std::nullopt;
  if (encoding == Encoding::json_canonical && value.dump() != bytes) return std::nullopt;
  return value.get<std::string>();
}

std::string escape_unit(char32_t unit, Dice& dice) {
  std::string text = fmt::format("\\u{:04x}", static_cast<std::uint32_t>(unit));
  for (char& c : std::span(text).subspan(2)) {
    if (c >= 'a' && dice.one_in(2)) c = static_cast<char>(c - 'a' + 'A');
  }
  return text;
}

std::string encode(char32_t c, Encoding encoding, Dice& dice) {
  if (encoding == Encoding::utf8) return utf8(c);
  if (encoding == Encoding::json_canonical || dice.one_in(3)) {
    const std::string quoted = nlohmann::json(utf8(c)).dump();
    return quoted.substr(1, quoted.size() - 2);
  }
  if (c == '/' && dice.one_in(2)) return "\\/";
  if (c < 0x10000) return escape_unit(c, dice);
  return escape_unit(0xD7C0 + (c >> 10), dice) + escape_unit(0xDC00 + (c & 0x3FF), dice);
}

// Spells characters that mostly keep to the language.
std::string random_text(Stores& stores, const Expr* language, Encoding encoding, Dice& dice) {
  std::string text;
  while (!stores.expressions.transitions(language).empty() && !dice.one_in(6)) {
    const regular::Transition transition = dice.pick(stores.expressions.transitions(language));
    const regular::CharRange range = dice.pick(transition.chars->ranges);
    const std::array<char32_t, 4> choices = {range.first, range.last,
                                             range.first + dice.below(range.last - range.first + 1),
                                             dice.pick(kTrickyCharacters)};
    text += encode(dice.pick(choices), encoding, dice);
    language = transition.target;
  }
  return encoding == Encoding::utf8 ? text : '"' + text + '"';
}

bool accepts(Store& terminals, const DfaState* start, std::string_view text) {
  const DfaState* state = terminals.after(start, text);
  return state != nullptr && state->accepting();
}

// Searches the states from `start` on until `found` holds of one. Gives how many it has seen.
template <typename Found>
std::optional<std::size_t> search(Store& terminals, const DfaState* start, Found found) {
  std::unordered_set<const DfaState*> seen{start};
  std::vector<const DfaState*> pending{start};
  while (!pending.empty()) {
    const DfaState* state = pending.back();
    pending.pop_back();
    if (found(state)) return std::nullopt;
    for (int byte = 0; byte < 256; ++byte) {
      const DfaState* next = terminals.next(state, byte);
      if (next != nullptr && seen.insert(next).second) pending.push_back(next);
    }
  }
  return seen.size();
}

bool can_finish(Store& terminals, const DfaState* start) {
  return !search(terminals, start, [](const DfaState* state) { return state->accepting(); });
}

std::size_t count_states(Store& terminals, const DfaState* start) {
  return search(terminals, start, [](const DfaState*) { return false; }).value();
}

// Calls check(stores, language, encoding, start, dice) for languages that are not empty.
template <typename Check>
void for_random_terminals(std::uint32_t count, Check check) {
  Stores stores;
  for (std::uint32_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Expr* language = random_language(stores, dice, 2);
    const Encoding encoding = dice.pick(kEncodings);
    const DfaState* start = stores.terminals.text(language, encoding);
    ASSERT_EQ(start == nullptr, stores.expressions.is_empty(language));
    if (start != nullptr) check(stores, language, encoding, start, dice);
  }
}

TEST(Terminal, AcceptsExactlyTheEncodingsOfTheLanguage) {
  int accepted = 0;
  for_random_terminals(400, [&](Stores& stores, const Expr* language, Encoding encoding,
                                const DfaState* start, Dice& dice) {
    for (int round = 0; round < 60; ++round) {
      std::string text =
          random_text(stores, language, dice.one_in(5) ? dice.pick(kEncodings) : encoding, dice);
      if (!text.empty() && dice.one_in(3)) {
        text[dice.below(text.size())] =
            dice.one_in(2) ? dice.pick(std::string_view("\"\\u08cdDf")) : char(dice.below(256));
      }
      const std::optional<std::string> decoded = decode(text, encoding);
      const bool expected = decoded && stores.expressions.matches(language, *decoded);
      ASSERT_EQ(accepts(stores.terminals, start, text), expected) << quote(text);
      accepted += expected;
    }
  });
  EXPECT_GT(accepted, 3000);
}

TEST(Terminal, WalksMeetNoDeadEndAndSpellMembers) {
  for_random_terminals(100, [](Stores& stores, const Expr* language, Encoding encoding,
                               const DfaState* state, Dice& dice) {
    std::uint64_t earliest_end = 0;
    for (std::string text; state != nullptr && text.size() < 30;) {
      earliest_end = std::max(earliest_end, text.size() + fewest_bytes(*state));
      ASSERT_TRUE(!state->accepting() || text.size() >= earliest_end) << quote(text);
      ASSERT_TRUE(can_finish(stores.terminals, state)) << quote(text);
      const std::optional<std::string> decoded = decode(text, encoding);
      ASSERT_EQ(state->accepting(), decoded && stores.expressions.matches(language, *decoded));
      const bool continues = state->continues();
      state = random_step(stores.terminals, state, dice, text);
      ASSERT_EQ(state != nullptr, continues) << quote(text);
    }
  });
}

TEST(Terminal, RefusesMalformedCharacters) {
  Stores stores;
  const DfaState* start = stores.terminals.text(stores.expressions.anything(), kEncodings[2]);
  for (const char* text :
       {"\x80", "\xC0", "\xC1", "\xE0\x9F", "\xED\xA0", "\xF0\x8F", "\xF4\x90", "\xF5", "\n", "\\x",
        "\\uDC", "\\ud800a", "\\ud800\\n", "\\ud800\\ud8"}) {
    const std::string bytes = std::string("\"") + text;
    EXPECT_NE(stores.terminals.after(start, bytes.substr(0, bytes.size() - 1)), nullptr);
    EXPECT_EQ(stores.terminals.after(start, bytes), nullptr) << quote(text);
  }
}

TEST(Terminal, AFreeStringHasFewStates) {
  Stores stores;
  const auto states = [&](Encoding encoding) {
    return count_states(stores.terminals,
                        stores.terminals.text(stores.expressions.anything(), encoding));
  };
  EXPECT_EQ(states(Encoding::utf8), 8U);
  EXPECT_LE(states(Encoding::json_canonical), 16U);
  EXPECT_LE(states(Encoding::json_any_escape), 22U);
}

TEST(Terminal, StatesTellWhatRemains) {
  Stores stores;
  const DfaState* start = stores.terminals.text(stores.expressions.literal("éa"), kEncodings[2]);
  const DfaState* state = stores.terminals.after(start, "\"\\u00E9");
  EXPECT_EQ(state, stores.terminals.after(start, "\"é"));
  EXPECT_EQ(state->expr(), stores.expressions.literal("a"));
  EXPECT_EQ(state->encoding(), kEncodings[2]);
  EXPECT_EQ(state->decoder().phase, Phase::boundary);
  EXPECT_EQ(stores.terminals.after(state, "a\"")->expr(), nullptr);
}

TEST(Terminal, ReadsNumbers) {
  Stores stores;
  number::Store& numbers = stores.numbers;
  const number::Set* up_to_25 =
      numbers.both(numbers.at_least("1", false), numbers.at_most("25", false));
  const DfaState* start = stores.terminals.number(numbers.both(numbers.integers(), up_to_25));
  for (int value = -5; value < 300; ++value) {
    EXPECT_EQ(accepts(stores.terminals, start, std::to_string(value)), value >= 1 && value <= 25);
  }
  EXPECT_TRUE(stores.terminals.after(start, "2")->continues());
  EXPECT_FALSE(stores.terminals.after(start, "3")->continues());
  EXPECT_EQ(stores.terminals.number(numbers.nothing()), nullptr);
}

TEST(Terminal, ALongCountCostsLittleMemory) {
  constexpr std::uint32_t kLength = 20000;
  Stores stores;
  const Expr* language = stores.expressions.repeat(stores.expressions.any_char(), 0, kLength);
  const DfaState* start = stores.terminals.text(language, Encoding::json_any_escape);
  EXPECT_TRUE(accepts(stores.terminals, start, '"' + std::string(kLength, 'a') + '"'));
  EXPECT_FALSE(accepts(stores.terminals, start, '"' + std::string(kLength + 1, 'a') + '"'));
  EXPECT_LT(stores.gauge.bytes / kLength, 300U);
}

TEST(Terminal, TruncatedCountsChangeNoShortString) {
  for_random_terminals(
      300, [](Stores& stores, const Expr*, Encoding, const DfaState* state, Dice& dice) {
        std::string text;
        while (state->continues() && !dice.one_in(4)) {
          state = random_step(stores.terminals, state, dice, text);
        }
        const std::uint32_t max_bytes = 1 + dice.below(8);
        const DfaState* truncated = stores.terminals.truncate_counts(state, max_bytes);
        for (text.clear(); state != nullptr && text.size() < max_bytes;) {
          ASSERT_EQ(state->accepting(), truncated->accepting());
          for (int byte = 0; byte < 256; ++byte) {
            ASSERT_EQ(!stores.terminals.next(state, byte), !stores.terminals.next(truncated, byte));
          }
          state = random_step(stores.terminals, state, dice, text);
          if (state != nullptr) truncated = stores.terminals.next(truncated, text.back());
        }
      });
}

// Short words over few letters, so that the prefixes often bar a whole branch.
TEST(Avoiding, LeavesExactlyTheOtherWords) {
  Stores stores;
  Store& terminals = stores.terminals;
  std::vector<std::string> texts{""};
  for (std::size_t i = 0; texts[i].size() < 4; ++i) {
    for (const char* letter : {"a", "b", "é"}) texts.push_back(texts[i] + letter);
  }
  for (std::uint32_t seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    Dice dice(seed);
    std::vector<std::string> words(1 + dice.below(5));
    const Expr* language = stores.expressions.nothing();
    for (std::string& word : words) {
      word = dice.pick(texts);
      language = stores.expressions.either(language, stores.expressions.literal(word));
    }
    const DfaState* state = terminals.text(language, Encoding::utf8);
    for (int layer = 0; layer < 2 && state != nullptr; ++layer) {
      std::vector<std::string> prefixes(dice.below(4));
      for (std::string& prefix : prefixes) {
        prefix = dice.pick(dice.one_in(2) && !words.empty() ? words : texts);
        prefix.resize(std::min<std::size_t>(prefix.size(), 1 + dice.below(6)));
        std::erase_if(words, [&](const std::string& word) { return word.starts_with(prefix); });
      }
      state = terminals.avoiding(state,
                                 std::vector<std::string_view>(prefixes.begin(), prefixes.end()));
    }
    for (const std::string& text : texts) {
      const auto goes_on = [&](const std::string& w) { return w.starts_with(text) && w != text; };
      const bool listed = std::ranges::count(words, text) > 0;
      const DfaState* reached = terminals.after(state, text);
      ASSERT_EQ(reached != nullptr, listed || std::ranges::any_of(words, goes_on)) << seed;
      if (reached == nullptr) continue;
      EXPECT_EQ(reached->accepting(), listed) << seed;
      EXPECT_EQ(reached->continues(), std::ranges::any_of(words, goes_on)) << seed;
    }
  }
}

TEST(Avoiding, RejoinsThePlainAutomaton) {
  Stores stores;
  Store& terminals = stores.terminals;
  const DfaState* body =
      terminals.after(terminals.text(stores.expressions.anything(), kEncodings[2]), "\"");
  const std::array<std::string_view, 1> quote_mark = {"\""};
  const DfaState* state = terminals.avoiding(body, quote_mark);
  EXPECT_EQ(state, terminals.avoiding(body, quote_mark));
  EXPECT_EQ(terminals.next(state, '"'), nullptr);
  EXPECT_EQ(terminals.next(state, 'a'), body);
}

TEST(Terminal, ThreadsFindTheSameStates) {
  Stores stores;
  std::array<std::vector<const DfaState*>, 4> visited;
  std::vector<std::thread> threads;
  threads.reserve(visited.size());
  for (std::vector<const DfaState*>& states : visited) {
    threads.emplace_back([&stores, &states] {
      Dice dice(1);
      const std::array<std::string_view, 2> prefixes = {"\"a", "b"};
      for (int round = 0; round < 200; ++round) {
        const Expr* language = random_language(stores, dice, 2);
        const DfaState* state = stores.terminals.text(language, dice.pick(kEncodings));
        state = stores.terminals.avoiding(state, prefixes);
        for (std::string text; state != nullptr && text.size() < 10;) {
          states.push_back(state = random_step(stores.terminals, state, dice, text));
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::vector<const DfaState*>& states : visited) EXPECT_EQ(states, visited.front());
}

}  // namespace
}  // namespace guideway::terminal

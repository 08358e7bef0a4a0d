#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "number/store.h"
#include "regular/store.h"
#include "support/text.h"
#include "terminal/store.h"

namespace guideway::terminal {

inline constexpr std::array kEncodings = {Encoding::utf8, Encoding::json_canonical,
                                          Encoding::json_any_escape};

// Characters at the edges of encodings, escapes and classes.
inline constexpr auto kTrickyCharacters = std::to_array<char32_t>(
    {0,      '\b',   '\t',   '\n',   0x0B,   '\r',   0x1F,   ' ',    '"',     ',',     '-',
     '.',    '/',    '0',    '9',    '@',    'A',    'D',    'Z',    '\\',    '_',     'a',
     'd',    'n',    'u',    'z',    0x7F,   0x80,   0xA0,   0xE9,   0x430,   0x7FF,   0x800,
     0x2013, 0x2028, 0x3000, 0x3042, 0x4E2D, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x1F600, 0x10FFFF});

// The stores that a terminal needs.
struct Stores {
  MemoryGauge gauge;
  regular::Store expressions;
  number::Store numbers;
  Store terminals{expressions, numbers, &gauge};

  const regular::Expr* chars(std::initializer_list<regular::CharRange> ranges,
                             bool negated = false) {
    return expressions.chars({ranges.begin(), ranges.size()}, negated);
  }
  const regular::Expr* star(const regular::Expr* expr) {
    return expressions.repeat(expr, 0, regular::kUnbounded);
  }
};

// The same on every platform, which the standard's distributions are not.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}
  std::uint32_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  template <typename Range>
  auto pick(const Range& range) {
    return range[below(std::size(range))];
  }

 private:
  std::mt19937 engine_;
};

inline const regular::Expr* random_chars(Stores& stores, Dice& dice) {
  static const std::vector<std::vector<regular::CharRange>> kPieces = {
      {{'a', 'z'}},
      {{'a', 'z'}, {'A', 'Z'}},
      {{'a', 'z'}, {'0', '9'}, {' ', ' '}},
      {{'a', 'f'}, {'0', '9'}},
      {{'0', '9'}},
      {{'A', 'Z'}},
      {{' ', '~'}},
      {{0x80, kMaxCodePoint}},
      {{0x400, 0x4FF}, {0x4E00, 0x9FFF}},
      {{'\t', '\r'}, {' ', ' '}, {0xA0, 0xA0}, {0x2028, 0x2029}, {0x3000, 0x3000}},
  };
  if (dice.one_in(8)) return stores.expressions.any_char();
  std::vector<regular::CharRange> ranges;
  if (!dice.one_in(4)) ranges = dice.pick(kPieces);
  while (ranges.empty() || dice.one_in(3)) {
    const char32_t first = dice.pick(kTrickyCharacters);
    const char32_t last = dice.one_in(4) ? dice.pick(kTrickyCharacters) : first;
    ranges.push_back({std::min(first, last), std::max(first, last)});
  }
  return stores.expressions.chars(ranges, dice.one_in(4));
}

// Mostly runs of wide classes, as real patterns are. It may be empty.
inline const regular::Expr* random_language(Stores& stores, Dice& dice, int depth = 3) {
  regular::Store& store = stores.expressions;
  if (depth == 0 || dice.one_in(4)) {
    const regular::Expr* chars = random_chars(stores, dice);
    if (dice.one_in(4)) return chars;
    const std::uint32_t min = dice.below(4);
    if (dice.one_in(2)) return store.repeat(chars, min, regular::kUnbounded);
    return store.repeat(chars, min, min + dice.below(dice.one_in(2) ? 10 : 70));
  }
  const regular::Expr* a = random_language(stores, dice, depth - 1);
  const regular::Expr* b = random_language(stores, dice, depth - 1 - dice.below(depth));
  switch (dice.below(8)) {
    case 0:
      return store.either(a, b);
    case 1:
      return store.both(a, dice.one_in(2) ? b : store.complement(b));
    case 2:
      return store.sequence(stores.star(store.sequence(b, random_chars(stores, dice))), a);
    default:
      return store.sequence(a, b);
  }
}

// Null if no byte may follow.
inline const DfaState* random_step(Store& terminals, const DfaState* state, Dice& dice,
                                   std::string& text) {
  std::vector<std::uint8_t> bytes;
  for (int byte = 0; byte < 256; ++byte) {
    if (terminals.next(state, byte) != nullptr) bytes.push_back(byte);
  }
  if (bytes.empty()) return nullptr;
  std::uint8_t byte = dice.pick(bytes);
  for (const char rare : std::string_view("\"\\ud")) {
    if (terminals.next(state, rare) != nullptr && dice.one_in(rare >= 'a' ? 2 : 8)) byte = rare;
  }
  text += static_cast<char>(byte);
  return terminals.next(state, byte);
}

}  // namespace guideway::terminal

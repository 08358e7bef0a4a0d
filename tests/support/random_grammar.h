#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guideway/vocabulary.h"
#include "support/grammar_oracle.h"
#include "support/text.h"

// Seeded grammars and vocabularies over one small alphabet, so that they meet often.
namespace guideway::test {

// The same numbers on every platform, which the standard distributions do not promise.
class Dice {
 public:
  // The first throws come from the script, a byte each, so that a fuzzer can steer them.
  explicit Dice(std::uint32_t seed, std::string_view script = {})
      : engine_(seed), script_(script) {}
  int below(std::size_t bound) { return static_cast<int>(next() % bound); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

 private:
  std::size_t next() {
    return used_ < script_.size() ? static_cast<unsigned char>(script_[used_++]) : engine_();
  }

  std::mt19937 engine_;
  std::string_view script_;
  std::size_t used_ = 0;
};

// Every vocabulary starts with these.
inline constexpr TokenId kStopToken = 0;
inline constexpr TokenId kControlToken = 1;

inline char32_t random_char(Dice& dice) {
  constexpr std::u32string_view kAlphabet = U"aaabbbcc( \"\né€😀";
  return kAlphabet[dice.below(kAlphabet.size())];
}

inline std::u32string random_text(Dice& dice, int length) {
  std::u32string text;
  for (int i = 0; i < length; ++i) text += random_char(dice);
  return text;
}

inline std::string to_utf8(std::u32string_view text) {
  std::string bytes;
  for (const char32_t c : text) append_utf8(bytes, c);
  return bytes;
}

// Has each byte of the alphabet, long tokens, tokens cut inside characters, and duplicates.
inline Vocabulary random_vocabulary(Dice& dice, int longer_tokens = 40) {
  std::vector<std::string> tokens = {"<stop>", "<control>", "\xFF", "\xED\xA0", "z"};
  for (const char byte : to_utf8(U"abc( \"\né€😀")) tokens.emplace_back(1, byte);
  for (int i = 0; i < longer_tokens; ++i) {
    std::string token = to_utf8(random_text(dice, 2 + dice.below(dice.one_in(4) ? 7 : 2)));
    if (dice.one_in(5)) token.pop_back();
    if (dice.one_in(5) && token.size() > 1) token.erase(0, 1);
    tokens.push_back(token);
    if (dice.one_in(10)) tokens.push_back(token);
  }
  VocabularyOptions options;
  options.eos_token_ids = std::vector{kStopToken};
  options.control_token_ids = {kControlToken};
  return Vocabulary::from_tokens(tokens, options);
}

// Makes grammars with left recursion, ambiguity, empty loops, unproductive rules and counts.
class GrammarMaker {
 public:
  GrammarMaker(Dice& dice, bool with_tokens) : dice_(dice), with_tokens_(with_tokens) {}

  TestGrammar make() {
    rules_ = 1 + dice_.below(5);
    const bool has_levels = dice_.one_in(8);
    TestGrammar grammar;
    for (int rule = 0; rule < rules_; ++rule) {
      if (rule + 1 < rules_ && dice_.one_in(has_levels ? 1 : 8)) {
        grammar.push_back(operator_level(rule));
        continue;
      }
      GrammarExpr body = {.kind = Kind::choice};
      for (int count = 1 + dice_.below(3); count > 0; --count) body.parts.push_back(option(rule));
      grammar.push_back(std::move(body));
    }
    return grammar;
  }

 private:
  using Kind = GrammarExpr::Kind;

  // A level of precedence above the next rule, written with left recursion or with a loop.
  GrammarExpr operator_level(int rule) {
    const GrammarExpr operand = {.kind = Kind::rule, .index = rule + 1};
    const GrammarExpr gap = {.kind = Kind::rule, .index = rules_ - 1};
    const bool recursive = dice_.one_in(2);
    GrammarExpr rounds = {.kind = Kind::choice};
    for (int count = 1 + dice_.below(2); count > 0; --count) {
      GrammarExpr round = {.kind = Kind::sequence};
      if (recursive) round.parts.push_back({.kind = Kind::rule, .index = rule});
      if (dice_.one_in(2)) round.parts.push_back(gap);
      round.parts.push_back(leaf());
      if (dice_.one_in(2)) round.parts.push_back(gap);
      round.parts.push_back(operand);
      rounds.parts.push_back(std::move(round));
    }
    if (recursive) {
      rounds.parts.push_back(operand);
      return rounds;
    }
    const GrammarExpr loop = {
        .kind = Kind::repeat, .parts = {rounds}, .max = GrammarExpr::kUnbounded};
    return {.kind = Kind::sequence, .parts = {operand, loop}};
  }

  // Recursion at the ends is common, since the builder rewrites it.
  GrammarExpr option(int rule) {
    GrammarExpr inner = expr(dice_.below(4));
    if (!dice_.one_in(3)) return inner;
    GrammarExpr call = {.kind = Kind::rule, .index = dice_.one_in(2) ? rule : dice_.below(rules_)};
    if (dice_.one_in(4)) call = {.kind = Kind::repeat, .parts = {call}, .min = 0, .max = 1};
    if (dice_.one_in(4)) return {.kind = Kind::sequence, .parts = {call, inner, call}};
    if (dice_.one_in(2)) std::swap(call, inner);
    return {.kind = Kind::sequence, .parts = {call, inner}};
  }

  GrammarExpr expr(int depth) {
    if (depth == 0 || dice_.one_in(5)) return leaf();
    if (dice_.one_in(3)) {
      const int min = dice_.below(dice_.one_in(3) ? 4 : 2);
      const int more = dice_.below(dice_.one_in(4) ? 7 : 3);
      const int max = dice_.one_in(2) ? GrammarExpr::kUnbounded : min + more;
      return {.kind = Kind::repeat, .parts = {expr(depth - 1)}, .min = min, .max = max};
    }
    GrammarExpr group = {.kind = dice_.one_in(2) ? Kind::sequence : Kind::choice};
    for (int count = 2 + dice_.below(2); count > 0; --count) group.parts.push_back(expr(depth - 1));
    return group;
  }

  GrammarExpr leaf() {
    if (dice_.one_in(4)) return {.kind = Kind::rule, .index = dice_.below(rules_)};
    if (with_tokens_ && dice_.one_in(6)) {
      const bool negated = dice_.one_in(3);
      const int token = dice_.one_in(2) ? kControlToken : kControlToken + dice_.below(40);
      return {.kind = Kind::token, .negated = negated, .index = token};
    }
    if (!dice_.one_in(3)) return {.literal = random_text(dice_, dice_.below(4))};
    GrammarExpr chars = {.kind = Kind::chars, .negated = dice_.one_in(4)};
    for (int count = dice_.one_in(12) ? 0 : 1 + dice_.below(2); count > 0; --count) {
      const char32_t first = random_char(dice_);
      const char32_t last = dice_.one_in(2) ? first : random_char(dice_);
      chars.ranges.emplace_back(std::min(first, last), std::max(first, last));
    }
    return chars;
  }

  Dice& dice_;
  bool with_tokens_;
  int rules_ = 0;
};

inline std::string escaped(std::u32string_view text) {
  std::string result;
  for (const char32_t c : text) {
    if (c == '"' || c == '\n') result += '\\';
    append_utf8(result, c == '\n' ? U'n' : c);
  }
  return result;
}

// What the dialects spell differently. Token symbols are written as llama.cpp has them.
struct Dialect {
  const char* root;
  const char* defines;
  std::string (*wrap_class)(const std::string& members, bool negated);
  // A literal is written as its characters, which leaves a lexer no longer match to prefer.
  bool splits_literals = false;
};

inline constexpr Dialect kGbnf = {"root", " ::= ", [](const std::string& members, bool negated) {
                                    return (negated ? "[^" : "[") + members + "]";
                                  }};

inline constexpr Dialect kLark = {"start", ": ",
                                  [](const std::string& members, bool negated) {
                                    if (members.empty())
                                      return std::string(negated ? "/./s" : "~/.*/s");
                                    return (negated ? "/[^" : "/[") + members + "]/";
                                  },
                                  true};

inline std::string print(const GrammarExpr& expr, const Dialect& dialect) {
  using Kind = GrammarExpr::Kind;
  std::string text;
  switch (expr.kind) {
    case Kind::literal:
      if (!dialect.splits_literals || expr.literal.size() < 2)
        return '"' + escaped(expr.literal) + '"';
      for (const char32_t c : expr.literal) text += '"' + escaped({&c, 1}) + "\" ";
      return "(" + text + ")";
    case Kind::chars:
      for (const auto& range : expr.ranges) {
        text += escaped(std::u32string{range.first, U'-', range.second});
      }
      return dialect.wrap_class(text, expr.negated);
    case Kind::token:
      return (expr.negated ? "!<[" : "<[") + std::to_string(expr.index) + "]>";
    case Kind::rule:
      return expr.index == 0 ? dialect.root : "r" + std::to_string(expr.index);
    case Kind::repeat:
      text = expr.max == GrammarExpr::kUnbounded ? "" : std::to_string(expr.max);
      text = "{" + std::to_string(expr.min) + "," + text + "}";
      if (text == "{0,}") text = "*";
      if (text == "{1,}") text = "+";
      if (text == "{0,1}") text = "?";
      return "(" + print(expr.parts[0], dialect) + ")" + text;
    case Kind::sequence:
    case Kind::choice:
      break;
  }
  for (const GrammarExpr& part : expr.parts) {
    if (!text.empty()) text += expr.kind == Kind::choice ? " | " : " ";
    text += print(part, dialect);
  }
  return "(" + text + ")";
}

inline std::string print(const TestGrammar& grammar, const Dialect& dialect = kGbnf) {
  std::string text;
  int rule = 0;
  for (const GrammarExpr& body : grammar) {
    text += print({.kind = GrammarExpr::Kind::rule, .index = rule++}, dialect);
    text += dialect.defines + print(body, dialect) + "\n";
  }
  return text;
}

}  // namespace guideway::test

#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/guideway.h"

namespace guideway::matcher_test {

using Tokens = std::vector<TokenId>;
using Mask = std::vector<std::uint32_t>;

inline constexpr TokenId kEos = 256;
inline constexpr TokenId kEnd = 257;  // A control token that is no stop token.
inline constexpr TokenId kFirstWord = 258;

// Token n is byte n. Then come <eos>, <end> and the words.
inline Vocabulary make_vocabulary(const std::vector<std::string>& words = {},
                                  VocabularyOptions options = {}) {
  std::vector<std::string> tokens;
  tokens.reserve(kFirstWord + words.size());
  for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
  tokens.insert(tokens.end(), {"<eos>", "<end>"});
  tokens.insert(tokens.end(), words.begin(), words.end());
  options.eos_token_ids = Tokens{kEos};
  options.control_token_ids = {kEnd};
  return Vocabulary::from_tokens(tokens, options);
}

inline Tokens tokens_in(Span<const std::uint32_t> mask) {
  Tokens tokens;
  for (std::size_t token = 0; token < 32 * mask.size(); ++token) {
    if ((mask[token / 32] >> (token % 32) & 1) != 0) tokens.push_back(static_cast<TokenId>(token));
  }
  return tokens;
}

// The mask starts full and is wider than any vocabulary here, so a bit left set would show.
inline Tokens allowed(Matcher& matcher) {
  Mask mask(64, ~0U);
  matcher.fill_mask(mask);
  return tokens_in(mask);
}

// What the call throws, as "code: message".
template <typename Call>
std::string failure_of(Call&& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::string(to_string(error.code())) + ": " + error.message();
  }
  return "no error";
}

// Rows of masks with a gap between them. Every bit starts set.
class MaskRows {
 public:
  MaskRows(std::size_t rows, std::size_t columns)
      : words_(rows * (columns + 1), ~0U), rows_(rows), columns_(columns) {}

  Matrix<std::uint32_t> matrix() { return {words_.data(), rows_, columns_, columns_ + 1}; }
  Tokens row(std::size_t row) const {
    EXPECT_EQ(words_[row * (columns_ + 1) + columns_], ~0U) << "the gap was written";
    return tokens_in({&words_[row * (columns_ + 1)], columns_});
  }
  bool is_untouched(std::size_t row) const { return this->row(row).size() == 32 * columns_; }

 private:
  Mask words_;
  std::size_t rows_;
  std::size_t columns_;
};

// Long tokens that span several members and items, and spell the same keys in several ways.
inline Vocabulary json_vocabulary(bool strips_leading_space = false) {
  std::vector<std::string> words = {R"({"a":1,"a":2})",
                                    R"({"a":1,"b":2})",
                                    R"({"a":1,"\u0061":2})",
                                    R"("a":1,"b":1,"a")",
                                    R"(,"\u0061")",
                                    R"(,"\u0062":)",
                                    R"(\u006)",
                                    R"(1":)",
                                    R"(\u00)",
                                    R"(61")",
                                    R"("\/":1,"/")",
                                    R"("é":1,"\u00E9")",
                                    R"("\ud83d\ude00":1,"😀")",
                                    R"("":1,"")",
                                    R"([1,1])",
                                    R"([1,2,1)",
                                    R"(1,1.0])",
                                    R"(10,1e1,)",
                                    R"("a","a")",
                                    R"("a","\u0061)",
                                    R"(true,true)",
                                    R"([],[])",
                                    R"({},{})",
                                    R"([1],[1])",
                                    R"([1],[2])",
                                    R"({"a":1},{"a":1})",
                                    R"({"a":{"a":1},"a")",
                                    R"({"a":1,"b":1},{"b":1,"a":1})",
                                    "{\n  \"",
                                    ",\n  \"",
                                    "\n}",
                                    "\n  ",
                                    "\n    ",
                                    "[\n    ",
                                    "{\n  \"a\": 1,\n  \"a\"",
                                    " {",
                                    "  ",
                                    " \"a\": ",
                                    "true",
                                    "null",
                                    "ab"};
  const std::vector<std::string> pieces = {
      "{\"", "\":", "\": ", ",\"",     ", \"",  "\"", "\"",      "\",\"", "a",
      "a",   "b",   "c",    "\\u0061", "1",     "2",  "\":1,\"", "\":1}", "}",
      "]",   "[",   ",",    "\"a\"",   "\"b\"", " ",  "true"};
  std::mt19937 random(1);
  while (words.size() < 400) {
    std::string word;
    for (std::size_t n = 2 + random() % 4; n > 0; --n) word += pieces[random() % pieces.size()];
    words.push_back(word);
  }
  VocabularyOptions options;
  options.strips_leading_space = strips_leading_space;
  return make_vocabulary(words, options);
}

// Prefers long tokens and punctuation, so that a walk gets somewhere.
inline TokenId pick(const Tokens& tokens, std::mt19937& random) {
  const bool wants_word = random() % 2 == 0;
  Tokens liked;
  for (const TokenId token : tokens) {
    const bool is_mark =
        token < kEos &&
        std::string_view("\",:{}[]ab12\\").find(static_cast<char>(token)) != std::string_view::npos;
    if (wants_word ? token >= kFirstWord : is_mark) liked.push_back(token);
  }
  const Tokens& from = liked.empty() ? tokens : liked;
  const TokenId token = from[random() % from.size()];
  return token == kEos ? tokens.front() : token;
}

}  // namespace guideway::matcher_test

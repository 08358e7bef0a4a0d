#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guideway/guideway.h"

namespace guideway::cli {

bool is_stop(const Vocabulary& vocabulary, TokenId token);

// A token's text, or else its name, or else its id as grammars write it.
std::string spelling(const Vocabulary& vocabulary, TokenId token);

class Mask {
 public:
  explicit Mask(const Vocabulary& vocabulary) : words_(vocabulary.mask_words()) {}

  void fill(Matcher& matcher) { matcher.fill_mask(words_); }
  bool has(TokenId token) const { return (words_[token / 32] >> (token % 32) & 1) != 0; }
  std::size_t count() const;

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint32_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<TokenId>(32 * i + std::countr_zero(word)));
      }
    }
  }

 private:
  std::vector<std::uint32_t> words_;
};

// Finds tokens in a text by their bytes or names. The vocabulary must outlive it.
class TokenTable {
 public:
  enum Contents { kNamed, kAll };
  struct Found {
    TokenId token;
    std::size_t size;
  };

  TokenTable(const Vocabulary& vocabulary, Contents contents);

  // The longest allowed token that starts the text. Within a text, the name of a stop token is
  // only its spelling.
  std::optional<Found> longest(std::string_view text,
                               const std::function<bool(TokenId)>& allowed) const;

 private:
  const Vocabulary& vocabulary_;
  std::vector<std::pair<std::string_view, TokenId>> sorted_;
};

}  // namespace guideway::cli

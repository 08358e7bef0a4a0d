#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "guideway/token.h"
#include "index/kernels.h"
#include "index/token_set_union.h"

namespace guideway::mask {

// A view of a set of tokens in the form that engines take: bit t % 32 of word t / 32. The masks and
// bitmaps that meet in one call have the same width.
class Mask {
 public:
  explicit Mask(std::span<std::uint32_t> words) : words_(words) {}

  std::span<std::uint32_t> words() const { return words_; }
  index::TokenSet tokens() const { return {words_.data(), {}}; }

  bool has(TokenId token) const { return (words_[token >> 5] >> (token & 31) & 1) != 0; }
  // It stops at the first token, and vocabularies list single bytes early.
  bool is_empty() const {
    return std::ranges::all_of(words_, [](std::uint32_t word) { return word == 0; });
  }

  void add(TokenId token) const { words_[token >> 5] |= 1U << (token & 31); }
  void remove(TokenId token) const { words_[token >> 5] &= ~(1U << (token & 31)); }
  void set(TokenId token, bool is_member) const { is_member ? add(token) : remove(token); }

  void clear() const { index::clear_words(words_); }
  void assign(const std::uint32_t* bitmap) const { index::copy_words(words_, bitmap); }
  void keep_only(const std::uint32_t* bitmap) const { index::intersect_words(words_, bitmap); }
  void add(const index::TokenSet& tokens) const { index::add_to_mask(tokens, words_); }
  void remove(const index::TokenSet& tokens) const {
    for (const TokenId token : tokens.list) remove(token);
    if (tokens.bitmap != nullptr) index::subtract_words(words_, tokens.bitmap);
  }

 private:
  std::span<std::uint32_t> words_;
};

// A list must be sorted.
inline bool contains(const index::TokenSet& tokens, TokenId token) {
  return tokens.bitmap != nullptr ? (tokens.bitmap[token >> 5] >> (token & 31) & 1) != 0
                                  : std::ranges::binary_search(tokens.list, token);
}

template <typename Visit>
void for_each_token(const index::TokenSet& tokens, std::size_t mask_words, Visit visit) {
  for (const TokenId token : tokens.list) visit(token);
  for (std::size_t i = 0; tokens.bitmap != nullptr && i < mask_words; ++i) {
    for (std::uint32_t word = tokens.bitmap[i]; word != 0; word &= word - 1) {
      visit(static_cast<TokenId>(32 * i) + std::countr_zero(word));
    }
  }
}

}  // namespace guideway::mask

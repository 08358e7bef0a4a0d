#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "guideway/token.h"
#include "index/kernels.h"
#include "index/token_set_union.h"

namespace guideway::matcher {

using Mask = std::span<std::uint32_t>;

inline bool is_allowed(const std::uint32_t* mask, TokenId token) {
  return (mask[token >> 5] >> (token & 31) & 1) != 0;
}

inline void allow(std::uint32_t* mask, TokenId token) { mask[token >> 5] |= 1U << (token & 31); }

inline void forbid(std::uint32_t* mask, TokenId token) {
  mask[token >> 5] &= ~(1U << (token & 31));
}

inline void allow(Mask mask, const index::TokenSet& tokens) { index::add_to_mask(tokens, mask); }

// Forbids every token that is not in the bitmap.
inline void keep_only(Mask mask, const std::uint32_t* bitmap) {
  index::intersect_words(mask, bitmap);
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

}  // namespace guideway::matcher

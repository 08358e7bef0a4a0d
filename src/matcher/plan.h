#pragma once

#include <cstdint>
#include <span>

#include "guideway/token.h"

namespace guideway::matcher {

inline bool is_allowed(const std::uint32_t* mask, TokenId token) {
  return (mask[token >> 5] >> (token & 31) & 1) != 0;
}

inline void allow(std::uint32_t* mask, TokenId token) { mask[token >> 5] |= 1U << (token & 31); }

inline void forbid(std::uint32_t* mask, TokenId token) {
  mask[token >> 5] &= ~(1U << (token & 31));
}

// A position's mask, as the pieces of the index that make it up.
struct Plan {
  std::span<const std::uint32_t* const> bitmaps;
  std::span<const std::span<const TokenId>> lists;
  // Tokens that are allowed or not according to the text so far, and must be tried each time.
  std::span<const TokenId> suspects;

  // Overwrites the mask with the bitmaps and the lists.
  void write(std::span<std::uint32_t> mask) const;
};

}  // namespace guideway::matcher

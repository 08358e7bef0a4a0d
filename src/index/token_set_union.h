#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

#include "index/kernels.h"
#include "index/token_sets.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::index {

// A union of token sets, interned.
struct TokenSetUnion {
  std::span<const TokenSet> parts;  // Bitmaps first.
  std::uint32_t excess;  // What a write costs beyond a copy, in bits set. Zero if that is little.
  mutable std::atomic<std::uint32_t> paid = 0;  // Roughly the sum of it so far.
  mutable std::atomic<const std::uint32_t*> merged = nullptr;
  mutable std::atomic<const TokenSet*> united = nullptr;
};

// Writes unions of token sets into masks. The same few recur in every constraint, and those are
// merged into one bitmap. Any number of threads may use it at once; hits take no lock.
class TokenSetUnions {
 public:
  TokenSetUnions(TokenSets& token_sets, std::size_t mask_words, MemoryGauge* gauge)
      : token_sets_(token_sets), mask_words_(mask_words), arena_(gauge) {}

  // The sets must be distinct, and last as long as this does. It may reorder them.
  const TokenSetUnion& of(std::span<TokenSet> parts);

  // The same union as one set. There must be a part.
  TokenSet unite(std::span<TokenSet> parts);

  // Overwrites the mask.
  void write(const TokenSetUnion& blend, std::span<std::uint32_t> mask);

 private:
  void write_parts(const TokenSetUnion& blend, std::span<std::uint32_t> mask);

  TokenSets& token_sets_;
  std::size_t mask_words_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const TokenSetUnion> unions_{arena_};
};

// Sets the tokens' bits in a mask.
inline void add_to_mask(const TokenSet& tokens, std::span<std::uint32_t> mask) {
  for (const TokenId token : tokens.list) mask[token >> 5] |= 1U << (token & 31);
  if (tokens.bitmap != nullptr) unite_words(mask, tokens.bitmap);
}

}  // namespace guideway::index

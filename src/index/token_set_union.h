#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "index/kernels.h"
#include "index/token_sets.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/mutex.h"

namespace guideway::index {

// A union of token sets, interned by its parts.
struct TokenSetUnion {
  std::span<const TokenSet> parts;  // Bitmaps first.
  // What writing the parts costs beyond copying one bitmap, in bits set. Zero if that is little.
  std::uint32_t excess;
  // The sum of `excess` over the writes so far. Racing threads may lose some of it.
  mutable std::atomic<std::uint32_t> paid = 0;
  // The union as one set. It is written once, under the lock, before `is_merged` is set.
  mutable TokenSet merged = {};
  mutable std::atomic<bool> is_merged = false;
};

// Keeps the unions of token sets that masks are made of. A union is written part by part at first,
// and is merged into one set once those writes have cost about as much as merging does. The same
// few unions recur in every constraint, so most masks end up as one copy.
//
// Any number of threads may use it at once; hits take no lock.
class TokenSetUnions {
 public:
  TokenSetUnions(TokenSets& token_sets, std::size_t mask_words, MemoryGauge* gauge)
      : token_sets_(token_sets), mask_words_(mask_words), arena_(gauge) {}

  // The sets must be distinct, and last as long as this does. It may reorder them.
  const TokenSetUnion& of(std::span<TokenSet> parts);

  // The same union as one set. There must be a part.
  TokenSet unite(std::span<TokenSet> parts);

  // The sets that make up the union in one more mask, bitmaps first.
  std::span<const TokenSet> parts_to_write(const TokenSetUnion& sets) {
    if (sets.is_merged.load(std::memory_order_acquire)) return {&sets.merged, 1};
    if (sets.excess != 0) pay_for_write(sets);
    return sets.parts;
  }

 private:
  void pay_for_write(const TokenSetUnion& sets);
  TokenSet merge_as_bitmap(const TokenSetUnion& sets);
  // Gives the set that was stored first.
  TokenSet store_merged(const TokenSetUnion& sets, const TokenSet& merged);

  TokenSets& token_sets_;
  std::size_t mask_words_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  InternTable<const TokenSetUnion> unions_{arena_};
};

// Sets the tokens' bits in a mask.
inline void add_to_mask(const TokenSet& tokens, std::span<std::uint32_t> mask) {
  for (const TokenId token : tokens.list) mask[token >> 5] |= 1U << (token & 31);
  if (tokens.bitmap != nullptr) unite_words(mask, tokens.bitmap);
}

}  // namespace guideway::index

#include "index/token_set_union.h"

#include <algorithm>
#include <vector>

#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// A merged bitmap is one more that competes for the processor's caches, so it must save more than
// setting this many bits. It is made once writes have cost about as much as making it does.
constexpr std::size_t kBitsWorthMerging = 128;
constexpr std::uint32_t kBitsToMerge = 4096;
constexpr std::size_t kWordsPerBit = 16;  // Uniting this many words costs as much as setting a bit.

}  // namespace

const TokenSetUnion& TokenSetUnions::of(std::span<TokenSet> parts) {
  std::partition(parts.begin(), parts.end(),
                 [](const TokenSet& part) { return part.bitmap != nullptr; });
  std::uint64_t hash = 0;
  for (const TokenSet& part : parts) hash = hash_mix(hash, part.identity());
  const auto matches = [&](const TokenSetUnion& sets) {
    return std::ranges::equal(sets.parts, parts);
  };
  if (const TokenSetUnion* known = unions_.find(hash, matches)) return *known;
  std::size_t bits = 0;
  for (const TokenSet& part : parts) {
    bits += part.list.size();
    if (part.bitmap != nullptr && &part != parts.data()) bits += mask_words_ / kWordsPerBit;
  }
  const auto excess = static_cast<std::uint32_t>(bits > kBitsWorthMerging ? bits : 0);
  const MutexLock lock(mutex_);
  return *unions_.intern(hash, matches, [&] {
    mutex_.assume_held();
    return arena_.make<TokenSetUnion>(arena_.copy(parts), excess);
  });
}

TokenSet TokenSetUnions::unite(std::span<TokenSet> parts) {
  GUIDEWAY_DCHECK(!parts.empty());
  const TokenSetUnion& sets = of(parts);
  if (sets.is_merged.load(std::memory_order_acquire)) return sets.merged;
  spend(sets.parts.size() + sets.excess / 16);
  if (sets.parts.front().bitmap != nullptr) return merge_as_bitmap(sets);
  std::vector<TokenId> all;
  for (const TokenSet& part : sets.parts) all.insert(all.end(), part.list.begin(), part.list.end());
  return store_merged(sets, token_sets_.make(std::move(all)));
}

void TokenSetUnions::pay_for_write(const TokenSetUnion& sets) {
  const std::uint32_t paid = sets.paid.load(std::memory_order_relaxed) + sets.excess;
  sets.paid.store(paid, std::memory_order_relaxed);
  if (paid >= kBitsToMerge) merge_as_bitmap(sets);
}

TokenSet TokenSetUnions::merge_as_bitmap(const TokenSetUnion& sets) {
  Bitmap bitmap(mask_words_);
  for (const TokenSet& part : sets.parts) add_to_mask(part, bitmap.mask(mask_words_));
  return store_merged(sets, {token_sets_.keep(bitmap), {}});
}

TokenSet TokenSetUnions::store_merged(const TokenSetUnion& sets, const TokenSet& merged) {
  const MutexLock lock(mutex_);
  if (!sets.is_merged.load(std::memory_order_relaxed)) {
    sets.merged = merged;
    sets.is_merged.store(true, std::memory_order_release);
  }
  return sets.merged;
}

}  // namespace guideway::index

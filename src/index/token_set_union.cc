#include "index/token_set_union.h"

#include <algorithm>
#include <vector>

#include "support/hash.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// A merged bitmap is one more that competes for the processor's caches, so it must save more than
// setting this many bits. It is made once writes have cost about as much as making it does.
constexpr std::size_t kBitsWorthMerging = 128;
constexpr std::uint32_t kBitsToMerge = 4096;
constexpr std::size_t kWordsPerBit = 16;

}  // namespace

const TokenSetUnion& TokenSetUnions::of(std::span<TokenSet> parts) {
  std::partition(parts.begin(), parts.end(),
                 [](const TokenSet& part) { return part.bitmap != nullptr; });
  std::uint64_t hash = 0;
  for (const TokenSet& part : parts) hash = hash_mix(hash, part.identity());
  const auto matches = [&](const TokenSetUnion& blend) {
    return std::ranges::equal(blend.parts, parts);
  };
  if (const TokenSetUnion* known = unions_.find(hash, matches)) return *known;
  std::size_t bits = 0;
  for (const TokenSet& part : parts) {
    bits += part.list.size();
    if (part.bitmap != nullptr && &part != parts.data()) bits += mask_words_ / kWordsPerBit;
  }
  const auto excess = static_cast<std::uint32_t>(bits > kBitsWorthMerging ? bits : 0);
  const std::lock_guard lock(mutex_);
  return *unions_.intern(hash, matches,
                         [&] { return arena_.make<TokenSetUnion>(arena_.copy(parts), excess); });
}

TokenSet TokenSetUnions::unite(std::span<TokenSet> parts) {
  const TokenSetUnion& blend = of(parts);
  if (const TokenSet* known = blend.united.load(std::memory_order_acquire)) return *known;
  spend(parts.size() + blend.excess / 16);
  TokenSet tokens;
  if (parts.front().bitmap != nullptr) {
    Bitmap bitmap(mask_words_);
    write_parts(blend, bitmap.mask(mask_words_));
    tokens.bitmap = token_sets_.keep(bitmap);
  } else {
    std::vector<TokenId> all;
    for (const TokenSet& part : parts) all.insert(all.end(), part.list.begin(), part.list.end());
    tokens = token_sets_.make(std::move(all));
  }
  const std::lock_guard lock(mutex_);
  blend.united.store(arena_.make<TokenSet>(tokens), std::memory_order_release);
  return tokens;
}

void TokenSetUnions::write(const TokenSetUnion& blend, std::span<std::uint32_t> mask) {
  if (const std::uint32_t* merged = blend.merged.load(std::memory_order_acquire)) {
    copy_words(mask, merged);
    return;
  }
  write_parts(blend, mask);
  if (blend.excess == 0) return;
  const std::uint32_t paid = blend.paid.load(std::memory_order_relaxed) + blend.excess;
  blend.paid.store(paid, std::memory_order_relaxed);
  if (paid >= kBitsToMerge) {
    blend.merged.store(token_sets_.keep(Bitmap(mask)), std::memory_order_release);
  }
}

void TokenSetUnions::write_parts(const TokenSetUnion& blend, std::span<std::uint32_t> mask) {
  std::span<const TokenSet> parts = blend.parts;
  if (!parts.empty() && parts.front().bitmap != nullptr) {
    copy_words(mask, parts.front().bitmap);
    parts = parts.subspan(1);
  } else {
    clear_words(mask);
  }
  for (const TokenSet& part : parts) add_to_mask(part, mask);
}

}  // namespace guideway::index

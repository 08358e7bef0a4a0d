#include "index/blends.h"

#include <algorithm>
#include <functional>

#include "support/hash.h"

namespace guideway::index {
namespace {

// A merged bitmap is one more that competes for the processor's caches, so it must save more than
// setting this many bits, and be needed this often.
constexpr std::size_t kBitsWorthMerging = 128;
constexpr std::uint32_t kUsesWorthMerging = 16;

const void* identity(const TokenSet& tokens) {
  return tokens.bitmap != nullptr ? static_cast<const void*>(tokens.bitmap) : tokens.list.data();
}

}  // namespace

void add_to_mask(const TokenSet& tokens, std::span<std::uint32_t> mask) {
  for (const TokenId token : tokens.list) mask[token >> 5] |= 1U << (token & 31);
  if (tokens.bitmap == nullptr) return;
  std::transform(mask.begin(), mask.end(), tokens.bitmap, mask.begin(), std::bit_or());
}

const Blend& Blends::of(std::span<TokenSet> parts) {
  std::partition(parts.begin(), parts.end(),
                 [](const TokenSet& part) { return part.bitmap != nullptr; });
  std::uint64_t hash = 0;
  for (const TokenSet& part : parts) hash = hash_mix(hash, identity(part));
  const auto matches = [&](const Blend& blend) {
    return std::ranges::equal(blend.parts, parts, {}, identity, identity);
  };
  if (const Blend* known = blends_.find(hash, matches)) return *known;
  std::size_t bits = 0;
  for (const TokenSet& part : parts) bits += part.list.size();
  const bool worth_merging =
      bits > kBitsWorthMerging || (parts.size() > 1 && parts[1].bitmap != nullptr);
  const std::lock_guard lock(mutex_);
  return *blends_.intern(hash, matches,
                         [&] { return arena_.make<Blend>(arena_.copy(parts), worth_merging); });
}

void Blends::write(const Blend& blend, std::span<std::uint32_t> mask) {
  if (const std::uint32_t* merged = blend.merged.load(std::memory_order_acquire)) {
    std::copy_n(merged, mask.size(), mask.data());
    return;
  }
  std::span<const TokenSet> parts = blend.parts;
  if (!parts.empty() && parts.front().bitmap != nullptr) {
    std::copy_n(parts.front().bitmap, mask.size(), mask.data());
    parts = parts.subspan(1);
  } else {
    std::ranges::fill(mask, 0);
  }
  for (const TokenSet& part : parts) add_to_mask(part, mask);
  if (!blend.worth_merging) return;
  const std::uint32_t uses = blend.uses.load(std::memory_order_relaxed) + 1;
  blend.uses.store(uses, std::memory_order_relaxed);
  if (uses >= kUsesWorthMerging)
    blend.merged.store(token_sets_.keep(Bitmap(mask)), std::memory_order_release);
}

}  // namespace guideway::index

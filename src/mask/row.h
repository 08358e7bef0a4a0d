#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mask/mask.h"

namespace guideway::mask {

// Overwrites the mask with the union of the sets, of which those with bitmaps come first.
inline void write_union(std::span<const index::TokenSet> sets, Mask mask) {
  const bool has_bitmap = !sets.empty() && sets.front().bitmap != nullptr;
  has_bitmap ? mask.assign(sets.front().bitmap) : mask.clear();
  for (const index::TokenSet& tokens : sets.subspan(has_bitmap ? 1 : 0)) mask.add(tokens);
}

// What a caller's row of masks is known to hold: a union of an index's sets, and some changes that
// can be undone. Masks that follow one another mostly start from the same union, or at least from
// the same bitmap, so only a few words need be written again.
class Row {
 public:
  // As write_union(). `index` is the serial of the sets' owner, with which they stay in place.
  void start_from(std::uint64_t index, std::span<const index::TokenSet> sets, Mask mask) {
    const bool is_known = index == index_;
    while (is_known && !changes_.empty()) {
      mask.words()[changes_.back().word] = changes_.back().bits;
      changes_.pop_back();
    }
    if (is_known && sets.data() == sets_.data() && sets.size() == sets_.size()) return;
    if (!is_known || !swap_lists(sets, mask)) write_union(sets, mask);
    changes_.clear();
    index_ = index;
    sets_ = sets;
  }

  // Says that the bits of these tokens are about to change.
  void note(const index::TokenSet& tokens, Mask mask) {
    // Past this, scattered words take longer than the whole row does.
    const std::size_t most = mask.words().size() / 16 + 4;
    if (tokens.bitmap != nullptr || changes_.size() + tokens.list.size() > most) return forget();
    for (const TokenId token : tokens.list) {
      const auto word = static_cast<std::uint32_t>(token) / 32;
      changes_.push_back({word, mask.words()[word]});
    }
  }

  void forget() { index_ = 0; }

 private:
  struct Change {
    std::uint32_t word;
    std::uint32_t bits;  // What it held before.
  };

  // Goes from sets_ to the sets, and returns true, if they differ only in their lists.
  bool swap_lists(std::span<const index::TokenSet> sets, Mask mask) const {
    const auto bitmap_at = [](std::span<const index::TokenSet> all, std::size_t i) {
      return i < all.size() ? all[i].bitmap : nullptr;
    };
    const std::uint32_t* const bitmap = bitmap_at(sets, 0);
    if (bitmap != bitmap_at(sets_, 0) || bitmap_at(sets_, 1) != nullptr) return false;
    for (const index::TokenSet& tokens : sets_) {
      for (const TokenId token : tokens.list) {
        mask.words()[token >> 5] = bitmap != nullptr ? bitmap[token >> 5] : 0;
      }
    }
    for (const index::TokenSet& tokens : sets.subspan(bitmap != nullptr ? 1 : 0)) mask.add(tokens);
    return true;
  }

  std::uint64_t index_ = 0;                // Zero if nothing is known.
  std::span<const index::TokenSet> sets_;  // Read only while that index is at hand.
  std::vector<Change> changes_;
};

}  // namespace guideway::mask

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mask/mask.h"

namespace guideway::mask {

// What a caller's row of masks is known to hold: one of an index's bitmaps or else zeros, but for
// some words. Masks that follow one another mostly start from the same bitmap, so only those words
// need be written again.
class Row {
 public:
  // Makes the mask equal to the bitmap, which may be null. `index` is the serial of its owner.
  void start_from(std::uint64_t index, const std::uint32_t* bitmap, Mask mask) {
    if (index == index_ && bitmap == bitmap_) {
      for (const std::uint32_t word : changed_) {
        mask.words()[word] = bitmap != nullptr ? bitmap[word] : 0;
      }
    } else {
      bitmap != nullptr ? mask.assign(bitmap) : mask.clear();
    }
    changed_.clear();
    index_ = index;
    bitmap_ = bitmap;
    // Past this, scattered words take longer than the whole row does.
    most_changed_ = mask.words().size() / 32 + 4;
  }

  // Says that the bits of these tokens may have changed since then.
  void note(const index::TokenSet& tokens) {
    if (tokens.bitmap != nullptr) return forget();
    for (const TokenId token : tokens.list) {
      const auto word = static_cast<std::uint32_t>(token) / 32;
      if (changed_.size() >= most_changed_) return forget();
      if (changed_.empty() || changed_.back() != word) changed_.push_back(word);
    }
  }

  void forget() { index_ = 0; }

 private:
  std::uint64_t index_ = 0;                // Zero if nothing is known.
  const std::uint32_t* bitmap_ = nullptr;  // Only compared, since it may have been freed.
  std::size_t most_changed_ = 0;
  std::vector<std::uint32_t> changed_;
};

}  // namespace guideway::mask

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "guideway/token.h"
#include "index/kernels.h"
#include "support/check.h"

namespace guideway::index {

// One bit for each token id, laid out as a mask and padded with zeros to whole cache lines.
class Bitmap {
 public:
  static constexpr std::size_t kLineWords = 16;

  Bitmap() = default;
  explicit Bitmap(std::size_t mask_words)
      : words_((mask_words + kLineWords - 1) / kLineWords * kLineWords) {}
  explicit Bitmap(std::span<const std::uint32_t> mask) : Bitmap(mask.size()) {
    std::ranges::copy(mask, words_.begin());
  }

  const std::vector<std::uint32_t>& words() const { return words_; }

  std::span<std::uint32_t> mask(std::size_t mask_words) { return {words_.data(), mask_words}; }

  void set(TokenId id) { word(id) |= bit_of(id); }
  void reset(TokenId id) { word(id) &= ~bit_of(id); }
  void flip(TokenId id) { word(id) ^= bit_of(id); }

  void operator|=(const Bitmap& other) { unite_words(words_, other.words_.data()); }
  void operator&=(const Bitmap& other) { intersect_words(words_, other.words_.data()); }
  void operator^=(const Bitmap& other) { flip_words(words_, other.words_.data()); }
  // Takes out the members of another bitmap, given by its words.
  void subtract(const std::uint32_t* other) { subtract_words(words_, other); }

  std::uint64_t hash() const;
  // Lists the members in order. False, and the list is incomplete, if they are more than `most`.
  bool list(std::size_t most, std::vector<TokenId>& members) const;

 private:
  std::uint32_t& word(TokenId id) {
    GUIDEWAY_DCHECK(static_cast<std::uint32_t>(id) / 32 < words_.size());
    return words_[static_cast<std::uint32_t>(id) / 32];
  }
  static std::uint32_t bit_of(TokenId id) { return std::uint32_t{1} << (id & 31); }

  std::vector<std::uint32_t> words_;
};

}  // namespace guideway::index

#include "index/bitmap.h"

#include <array>
#include <bit>
#include <cstring>

#include "support/hash.h"

namespace guideway::index {
std::uint64_t Bitmap::hash() const {
  // Independent lanes keep the multiplier busy.
  std::array<std::uint64_t, kLineWords / 2> lanes{};
  for (std::size_t at = 0; at < words_.size(); at += kLineWords) {
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, &words_[at + 2 * i], sizeof pair);
      lanes[i] = hash_mix(lanes[i] + 1, pair);
    }
  }
  std::uint64_t hash = 0;
  for (const std::uint64_t lane : lanes) hash = hash_mix(hash, lane);
  return hash;
}

bool Bitmap::list(std::size_t most, std::vector<TokenId>& members) const {
  for (std::size_t at = 0; at < words_.size(); ++at) {
    for (std::uint32_t word = words_[at]; word != 0; word &= word - 1) {
      if (members.size() == most) return false;
      members.push_back(static_cast<TokenId>(32 * at + std::countr_zero(word)));
    }
  }
  return true;
}

}  // namespace guideway::index

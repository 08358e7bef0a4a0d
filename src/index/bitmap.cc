#include "index/bitmap.h"

#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "support/hash.h"

namespace guideway::index {
namespace {

using Line = std::array<std::uint32_t, Bitmap::kLineWords>;

// Goes a line at a time through local copies, which compilers vectorise at every level.
template <typename Operation>
void combine(std::vector<std::uint32_t>& into, const std::uint32_t* source, Operation operation) {
  for (std::uint32_t *at = into.data(), *end = at + into.size(); at != end;
       at += Bitmap::kLineWords, source += Bitmap::kLineWords) {
    Line line;
    for (std::size_t i = 0; i < line.size(); ++i) line[i] = operation(at[i], source[i]);
    std::memcpy(at, line.data(), sizeof line);
  }
}

}  // namespace

void Bitmap::operator|=(const Bitmap& other) {
  combine(words_, other.words_.data(), std::bit_or());
}
void Bitmap::operator&=(const Bitmap& other) {
  combine(words_, other.words_.data(), std::bit_and());
}
void Bitmap::operator^=(const Bitmap& other) {
  combine(words_, other.words_.data(), std::bit_xor());
}
void Bitmap::subtract(const std::uint32_t* other) {
  combine(words_, other, [](std::uint32_t a, std::uint32_t b) { return a & ~b; });
}

std::uint64_t Bitmap::hash() const {
  // Independent lanes keep the multiplier busy.
  std::array<std::uint64_t, sizeof(Line) / 8> lanes{};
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

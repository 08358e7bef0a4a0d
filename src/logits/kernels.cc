#include "logits/kernels.h"

#include <array>
#include <cstring>

// Highway includes this file again for each instruction set, so it cannot share a unity batch.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "logits/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace guideway::logits::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Lane i is true if bit `first + i` of the word is set.
template <typename Tag>
HWY_INLINE auto allowed_lanes(Tag tag, std::uint32_t word, std::size_t first) {
  using Bits = hn::TFromD<Tag>;
  static constexpr std::array<Bits, 16> kLaneBits = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                                     0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                                     0x1000, 0x2000, 0x4000, 0x8000};
  const auto lane_bits = hn::LoadU(tag, kLaneBits.data());
  return hn::TestBit(hn::Set(tag, static_cast<Bits>(word >> first)), lane_bits);
}

// Masks the 32 logits of one word.
template <typename Bits>
HWY_INLINE void mask_block(std::uint32_t word, Bits* HWY_RESTRICT logits, Bits fill) {
  const hn::CappedTag<Bits, 16> tag;
  HWY_UNROLL(4)
  for (std::size_t first = 0; first < 32; first += hn::Lanes(tag)) {
    const auto kept = hn::LoadU(tag, logits + first);
    const auto masked = hn::IfThenElse(allowed_lanes(tag, word, first), kept, hn::Set(tag, fill));
    hn::StoreU(masked, tag, logits + first);
  }
}

constexpr std::size_t kGroupWords = 64;

// Bit i is set if word i of the group bans any token.
HWY_INLINE std::uint64_t banning_words(const std::uint32_t* HWY_RESTRICT group) {
  const hn::CappedTag<std::uint32_t, 8> tag;
  std::uint64_t full = 0;
  HWY_UNROLL(8)
  for (std::size_t first = 0; first < kGroupWords; first += hn::Lanes(tag)) {
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, group + first), hn::Set(tag, ~0U)), bits.data());
    full |= std::uint64_t{bits[0]} << first;
  }
  return ~full;
}

template <typename Bits>
HWY_INLINE void mask_every_block(const std::uint32_t* HWY_RESTRICT mask, std::size_t words,
                                 Bits* HWY_RESTRICT logits, Bits fill) {
  for (std::size_t i = 0; i < words; ++i) mask_block(mask[i], logits + 32 * i, fill);
}

template <typename Bits>
HWY_INLINE void mask_chosen_blocks(const std::uint32_t* HWY_RESTRICT mask, std::uint64_t chosen,
                                   Bits* HWY_RESTRICT logits, Bits fill) {
  for (; chosen != 0; chosen &= chosen - 1) {
    const std::size_t i = hwy::Num0BitsBelowLS1Bit_Nonzero64(chosen);
    const std::uint32_t banned = ~mask[i];
    if ((banned & (banned - 1)) == 0) {
      std::memcpy(logits + 32 * i + hwy::Num0BitsBelowLS1Bit_Nonzero32(banned), &fill, sizeof fill);
    } else {
      mask_block(mask[i], logits + 32 * i, fill);
    }
  }
}

// Where most words ban something, a pass without branches is quicker than choosing among them.
template <typename Bits>
HWY_INLINE void mask_blocks_of(const std::uint32_t* HWY_RESTRICT mask, std::size_t words,
                               Bits* HWY_RESTRICT logits, Bits fill) {
  constexpr std::size_t kMostToChoose = 44;
  for (; words >= kGroupWords; words -= kGroupWords) {
    const std::uint64_t banning = banning_words(mask);
    if (hwy::PopCount(banning) <= kMostToChoose) {
      mask_chosen_blocks(mask, banning, logits, fill);
    } else {
      mask_every_block(mask, kGroupWords, logits, fill);
    }
    mask += kGroupWords;
    logits += 32 * kGroupWords;
  }
  mask_every_block(mask, words, logits, fill);
}

void mask_blocks_32(const std::uint32_t* mask, std::size_t words, void* logits,
                    std::uint32_t fill) {
  mask_blocks_of(mask, words, static_cast<std::uint32_t*>(logits), fill);
}

void mask_blocks_16(const std::uint32_t* mask, std::size_t words, void* logits,
                    std::uint16_t fill) {
  mask_blocks_of(mask, words, static_cast<std::uint16_t*>(logits), fill);
}

}  // namespace guideway::logits::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guideway::logits {

HWY_EXPORT(mask_blocks_32);
HWY_EXPORT(mask_blocks_16);

void mask_blocks(const std::uint32_t* mask, std::size_t words, void* logits, std::uint32_t fill) {
  HWY_DYNAMIC_DISPATCH(mask_blocks_32)(mask, words, logits, fill);
}

void mask_blocks(const std::uint32_t* mask, std::size_t words, void* logits, std::uint16_t fill) {
  HWY_DYNAMIC_DISPATCH(mask_blocks_16)(mask, words, logits, fill);
}

}  // namespace guideway::logits
#endif

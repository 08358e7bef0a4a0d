#include "logits/kernels.h"

#include <array>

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

// No branch depends on the mask, so that the time does not either.
template <typename Bits>
HWY_INLINE void mask_blocks_of(const std::uint32_t* HWY_RESTRICT mask, std::size_t words,
                               Bits* HWY_RESTRICT logits, Bits fill) {
  const hn::CappedTag<Bits, 16> tag;
  const auto filled = hn::Set(tag, fill);
  for (std::size_t index = 0; index < words; ++index, logits += 32) {
    const std::uint32_t word = mask[index];
    HWY_UNROLL(4)
    for (std::size_t first = 0; first < 32; first += hn::Lanes(tag)) {
      const auto kept = hn::LoadU(tag, logits + first);
      hn::StoreU(hn::IfThenElse(allowed_lanes(tag, word, first), kept, filled), tag,
                 logits + first);
    }
  }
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

#include "index/kernels.h"

#include <algorithm>
#include <atomic>

// Highway includes this file again for each instruction set, so it cannot share a unity batch.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace guideway::index::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

enum class Pass : std::uint8_t { clear, copy, unite, intersect, subtract, flip };

template <Pass Kind, typename Tag>
HWY_INLINE void pass_at(Tag tag, std::uint32_t* words, const std::uint32_t* source) {
  auto result = hn::Zero(tag);
  if constexpr (Kind != Pass::clear) result = hn::LoadU(tag, source);
  if constexpr (Kind == Pass::unite) result = hn::Or(result, hn::LoadU(tag, words));
  if constexpr (Kind == Pass::intersect) result = hn::And(result, hn::LoadU(tag, words));
  if constexpr (Kind == Pass::subtract) result = hn::AndNot(result, hn::LoadU(tag, words));
  if constexpr (Kind == Pass::flip) result = hn::Xor(result, hn::LoadU(tag, words));
  hn::StoreU(result, tag, words);
}

// Stops compilers from turning a loop back into a call of the C library.
HWY_INLINE void keep_loop() { std::atomic_signal_fence(std::memory_order_seq_cst); }

// Stores are aligned, since one that straddles two cache lines costs double.
template <Pass Kind>
HWY_INLINE void pass(Words span, const std::uint32_t* source) {
  const hn::ScalableTag<std::uint32_t> wide;
  const hn::CappedTag<std::uint32_t, 1> one;
  const std::size_t lanes = hn::Lanes(wide);
  std::uint32_t* words = span.data();
  const std::size_t head = -(reinterpret_cast<std::uintptr_t>(words) / sizeof *words) % lanes;
  std::size_t i = 0;
  for (; i < std::min(head, span.size()); ++i) pass_at<Kind>(one, words + i, source + i);
  for (; i + 2 * lanes <= span.size(); i += 2 * lanes) {
    pass_at<Kind>(wide, words + i, source + i);
    pass_at<Kind>(wide, words + i + lanes, source + i + lanes);
    keep_loop();
  }
  for (; i < span.size(); ++i) {
    pass_at<Kind>(one, words + i, source + i);
    keep_loop();
  }
}

void clear(Words words) { pass<Pass::clear>(words, words.data()); }
void copy(Words words, const std::uint32_t* source) { pass<Pass::copy>(words, source); }
void unite(Words words, const std::uint32_t* source) { pass<Pass::unite>(words, source); }
void intersect(Words words, const std::uint32_t* source) { pass<Pass::intersect>(words, source); }
void subtract(Words words, const std::uint32_t* source) { pass<Pass::subtract>(words, source); }
void flip(Words words, const std::uint32_t* source) { pass<Pass::flip>(words, source); }

}  // namespace guideway::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guideway::index {

HWY_EXPORT(clear);
HWY_EXPORT(copy);
HWY_EXPORT(unite);
HWY_EXPORT(intersect);
HWY_EXPORT(subtract);
HWY_EXPORT(flip);

void clear_words(Words words) { HWY_DYNAMIC_DISPATCH(clear)(words); }
void copy_words(Words words, const std::uint32_t* source) {
  HWY_DYNAMIC_DISPATCH(copy)(words, source);
}
void unite_words(Words words, const std::uint32_t* source) {
  HWY_DYNAMIC_DISPATCH(unite)(words, source);
}
void intersect_words(Words words, const std::uint32_t* source) {
  HWY_DYNAMIC_DISPATCH(intersect)(words, source);
}
void subtract_words(Words words, const std::uint32_t* source) {
  HWY_DYNAMIC_DISPATCH(subtract)(words, source);
}
void flip_words(Words words, const std::uint32_t* source) {
  HWY_DYNAMIC_DISPATCH(flip)(words, source);
}

}  // namespace guideway::index
#endif

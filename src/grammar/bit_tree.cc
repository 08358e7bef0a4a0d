#include "grammar/bit_tree.h"

#include <algorithm>

namespace guideway::grammar {

BitTree* BitTree::node(Arena& arena, std::uint32_t shift) {
  auto* node = arena.make<BitTree>();
  node->shift_ = static_cast<std::uint16_t>(shift);
  if (shift != kWordShift) node->parts = {};
  return node;
}

BitTree* BitTree::empty(Arena& arena, std::uint32_t bound) {
  std::uint32_t shift = kWordShift;
  while (std::uint64_t{kWidth} << shift < bound) shift += kWidthShift;
  return node(arena, shift);
}

BitTree* BitTree::copy(Arena& arena) const {
  auto* result = arena.make<BitTree>(*this);
  if constexpr (kDebugChecks) {
    was_copied_ = true;
    result->was_copied_ = false;
  }
  return result;
}

void BitTree::assign(Arena& arena, std::uint32_t number, bool is_member) {
  GUIDEWAY_DCHECK(!was_copied_);
  if (has(number) == is_member) return;
  for (BitTree* at = this;;) {
    is_member ? ++at->size_ : --at->size_;
    const std::uint32_t i = number >> at->shift_;
    number -= i << at->shift_;
    if (at->shift_ == kWordShift) {
      at->bits[i] ^= std::uint64_t{1} << number;
      return;
    }
    BitTree*& part = at->parts[i];
    if (part == nullptr || part->owner_ != this) {
      part = part != nullptr ? part->copy(arena) : node(arena, at->shift_ - kWidthShift);
      part->owner_ = this;
    }
    at = part;
  }
}

bool BitTree::any_part_has(std::uint32_t first, std::uint32_t end) const {
  const std::uint32_t span = 1U << shift_;
  for (std::uint32_t i = first >> shift_; i <= (end - 1) >> shift_; ++i) {
    if (parts[i] == nullptr || parts[i]->size_ == 0) continue;
    const std::uint32_t from = std::max(first, i * span) - i * span;
    const std::uint32_t to = std::min(end - i * span, span);
    if (to - from == span || parts[i]->has_any(from, to)) return true;
  }
  return false;
}

}  // namespace guideway::grammar

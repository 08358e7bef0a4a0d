#include "parser/trails.h"

#include <compare>
#include <cstdint>
#include <tuple>
#include <utility>

#include "support/work.h"

namespace guideway::parser {

// Trails grow at their ends, so the chain of left parts, the *spine*, is long. The jumps along it
// have the lengths of a skew binary number, as in Myers's random-access lists.
struct Trail {
  const Trail* left = nullptr;  // Null in a leaf.
  const Trail* right = nullptr;
  const Trail* jump = nullptr;
  std::size_t depth = 0;  // Of the spine.
  std::size_t size = 1;
  Crossing crossing = {};  // The first.
};

namespace {

const Trail* jump_of(const Trail* trail) { return trail->left != nullptr ? trail->jump : trail; }

// The shortest part on the spine that is long enough. The trail itself must be.
template <typename IsEnough>
const Trail* shortest_start(const Trail* trail, IsEnough is_enough) {
  while (trail->left != nullptr && is_enough(trail->left)) {
    trail = is_enough(trail->jump) ? trail->jump : trail->left;
  }
  return trail;
}

// The largest part that starts at the position. Null at the end.
const Trail* part_from(const Trail* trail, std::size_t position) {
  if (trail == nullptr || position == trail->size) return nullptr;
  while (position != 0) {
    spend();
    trail = shortest_start(trail, [&](const Trail* start) { return start->size > position; });
    position -= trail->left->size;
    trail = trail->right;
  }
  return trail;
}

// The size of the longest part that is on both spines.
std::size_t shared_start(const Trail* a, const Trail* b) {
  if (a->depth < b->depth) std::swap(a, b);
  a = shortest_start(a, [&](const Trail* start) { return start->depth >= b->depth; });
  while (a != b && a->left != nullptr) {
    const bool may_jump = a->jump != b->jump;
    a = may_jump ? a->jump : a->left;
    b = may_jump ? b->jump : b->left;
  }
  return a == b ? a->size : 0;
}

}  // namespace

void Trails::move_to(std::size_t offset) {
  offset_ = offset;
  numbers_.clear();
  made_.clear();
}

const Trail* Trails::through(const grammar::ClipMark* mark) {
  return intern({address_of(mark), 0}, {.crossing = {mark, offset_}});
}

const Trail* Trails::join(const Trail* left, const Trail* right) {
  if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
  const Trail* first = jump_of(left);
  const Trail* second = jump_of(first);
  const Trail* jump = left->depth - first->depth == first->depth - second->depth ? second : left;
  return intern({address_of(left), address_of(right)},
                {left, right, jump, left->depth + 1, left->size + right->size, left->crossing});
}

const Trail* Trails::intern(const Ids<2>& key, const Trail& trail) {
  const auto [number, is_new] = numbers_.number(key);
  if (is_new) made_.push_back(arena_.make<Trail>(trail));
  return made_[number];
}

bool Trails::is_better(const Trail* trail, const Trail* other) const {
  if (trail == other) return false;
  // Less is better. A clip that opens here has no text yet, so it counts for less than none.
  const auto rank = [&](const Trail* part, const Trail* whole) {
    using Rank = std::tuple<int, std::size_t, std::uint32_t>;
    if (part == nullptr) return Rank(2, 0, 0);
    const auto [mark, offset] = part->crossing;
    const std::size_t age = offset_ - offset;
    if (!mark->opens) return Rank(age == 0 ? 1 : 4, age, 0);
    return age == 0 ? Rank(3, whole->size, mark->number) : Rank(0, offset, mark->number);
  };
  for (std::size_t position = 0;;) {
    spend();
    const Trail* part = part_from(trail, position);
    const Trail* other_part = part_from(other, position);
    if (part == nullptr && other_part == nullptr) return false;
    const std::size_t shared =
        part != nullptr && other_part != nullptr ? shared_start(part, other_part) : 0;
    const auto order = rank(part, trail) <=> rank(other_part, other);
    if (shared == 0 && std::is_neq(order)) return std::is_lt(order);
    position += shared != 0 ? shared : 1;
  }
}

MeteredVector<Crossing> Trails::list(const Trail* trail) {
  MeteredVector<Crossing> crossings;
  for (MeteredVector<const Trail*> pending(trail != nullptr ? 1 : 0, trail); !pending.empty();) {
    spend();
    const Trail* part = pending.back();
    pending.pop_back();
    if (part->left == nullptr) {
      crossings.push_back(part->crossing);
    } else {
      pending.insert(pending.end(), {part->right, part->left});
    }
  }
  return crossings;
}

}  // namespace guideway::parser

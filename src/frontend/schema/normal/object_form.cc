#include "frontend/schema/normal/object_form.h"

#include <algorithm>
#include <utility>

#include "frontend/schema/normal/counting.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {

bool ObjectProgress::operator==(const ObjectProgress& other) const {
  bool equal = rest == other.rest && next == other.next && size == other.size &&
               used_hash == other.used_hash && std::ranges::equal(taken, other.taken);
  if (equal) {
    grammar::BitTree::for_each_difference(used, other.used, [&](std::uint32_t) { equal = false; });
  }
  return equal;
}

std::uint64_t ObjectProgress::hash() const {
  std::uint64_t hash = hash_of(rest, next, size, used_hash);
  for (const std::uint64_t count : taken) hash = hash_mix(hash, count);
  return hash;
}

ObjectForm::ObjectForm(NormalForm& normal, const Branch& branch)
    : normal_(normal),
      formulas_(normal.workspace().arena, normal.shapes()),
      table_(make_object_table(normal, formulas_, branch)) {
  start_.rest = table_.formula;
  start_.required =
      static_cast<std::uint32_t>(std::ranges::count(table_.slots, true, &Slot::required));
  const std::span<const Slot> classes = table_.slots.subspan(table_.named);
  if (std::ranges::any_of(classes, [](const Slot& slot) { return slot.capacity < kPlenty; })) {
    start_.taken = normal.workspace().arena.array<std::uint64_t>(classes.size());
  }
  sizes_matter_ = table_.min_size > start_.required || table_.max_size != kNoLimit ||
                  table_.formula->mentions_size;
  if (!sizes_matter_) return;
  size_ceiling_ = std::max(size_ceiling_, table_.min_size);
  for (const std::uint64_t size : table_.turning_sizes)
    size_ceiling_ = std::max(size_ceiling_, size);
  if (table_.max_size != kNoLimit) size_ceiling_ = kNoLimit;
}

bool ObjectForm::is_satisfiable() {
  if (known_satisfiable_) return true;
  if (table_.formula->is_false()) return false;
  for (const Slot& slot : table_.slots) {
    if (slot.required && !normal_.is_satisfiable(slot.value)) return false;
  }
  known_satisfiable_ = is_plain(start_.rest) || can_finish(outlook(start_));
  return known_satisfiable_;
}

Count ObjectForm::count() {
  if (!is_plain(start_.rest)) return count_by_walking();
  Count total{1};
  // The classes come first, since an open object is settled at once.
  for (std::size_t i = table_.slots.size(); i-- > 0 && total.at_least < kPlenty;) {
    const Slot& slot = table_.slots[i];
    Count values = normal_.count(slot.value);
    if (values.at_least == 0) continue;
    if (!slot.required) values.add({1});
    for (std::uint64_t key = 0; key < slot.capacity && total.at_least < kPlenty; ++key) {
      total.multiply(values);
    }
  }
  return total;
}

// Members are taken in the order of their slots.
Count ObjectForm::count_by_walking() {
  using Walk = std::pair<ObjectProgress, std::uint32_t>;  // With the first slot that may follow.
  return count_walks(Walk{start_, 0}, [&](const Walk& walk, const auto& go_on) {
    const ObjectProgress& progress = walk.first;
    const auto visit = [&](std::uint32_t slot) {
      if (slot < walk.second) return;
      const std::uint64_t keys = keys_left(progress.taken, slot);
      for (const Move& move : moves(progress, slot)) {
        Count ways{keys};
        ways.multiply(normal_.count(move.value));
        // The keys of one class are met in every order.
        go_on(Walk{after(progress, slot, move), slot}, ways,
              table_.slots[slot].capacity - keys + 1);
      }
    };
    const Offer next = offer(progress);
    grammar::BitTree::for_each_difference(next.names, nullptr, visit);
    std::ranges::for_each(next.classes, visit);
    return may_end(progress);
  });
}

bool ObjectForm::may_end(const ObjectProgress& progress) {
  return progress.required == 0 && (!sizes_matter_ || progress.size >= table_.min_size) &&
         formulas_.holds_at_end(progress.rest, progress.size);
}

std::uint64_t ObjectForm::keys_left(std::span<const std::uint64_t> taken,
                                    std::uint64_t slot) const {
  const std::uint64_t capacity = table_.slots[slot].capacity;
  return is_class(slot) && !taken.empty() ? capacity - taken[slot - table_.named] : capacity;
}

bool ObjectForm::is_free(const ObjectProgress& progress, std::uint32_t slot) const {
  if (slot < table_.ordered) return slot >= progress.next;
  if (is_class(slot)) return keys_left(progress.taken, slot) > 0;
  return progress.used == nullptr || !progress.used->has(slot);
}

bool ObjectForm::is_endless(const ObjectProgress& progress) {
  return progress.rest->is_true() && table_.max_size == kNoLimit &&
         std::ranges::any_of(table_.slots.subspan(table_.named), [&](const Slot& slot) {
           return slot.capacity == kPlenty && normal_.is_satisfiable(slot.value);
         });
}

std::vector<Move> ObjectForm::moves(const ObjectProgress& progress, std::uint32_t slot) {
  if (is_plain(progress.rest)) return {{table_.slots[slot].value, progress.rest}};
  Outlook ahead = outlook(progress);
  if (const std::uint32_t end = std::min(slot, table_.ordered); progress.next < end) {
    ahead.rest = formulas_.close(ahead.rest, progress.next, end - 1);
    const std::span<const std::uint32_t> sums = spare_sums();
    if (!sums.empty()) ahead.spare -= sums[end] - sums[progress.next];
  }
  std::vector<Move> moves = divide(ahead, slot);
  std::erase_if(moves, [&](const Move& move) { return !can_finish(take(ahead, slot, move)); });
  return moves;
}

ObjectProgress ObjectForm::after(const ObjectProgress& progress, std::uint32_t slot,
                                 const Move& move) {
  Arena& arena = normal_.workspace().arena;
  ObjectProgress result = progress;
  result.rest = move.rest;
  result.next = std::min(slot + 1, table_.ordered);
  result.required -= table_.slots[slot].required ? 1 : 0;
  result.size = std::min(progress.size + 1, size_ceiling_);
  if (slot >= table_.ordered && !is_class(slot)) {
    grammar::BitTree* used = progress.used != nullptr
                                 ? progress.used->copy(arena)
                                 : grammar::BitTree::empty(arena, table_.named);
    used->assign(arena, slot, true);
    result.used = used;
    result.used_hash += hash_of(slot, slot);
    result.used_optional += table_.slots[slot].required ? 0 : 1;
  } else if (is_class(slot) && table_.slots[slot].capacity < kPlenty) {
    const std::span<std::uint64_t> taken = arena.copy(progress.taken);
    ++taken[slot - table_.named];
    result.taken = taken;
  }
  return result;
}

}  // namespace guideway::schema

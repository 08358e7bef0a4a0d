#include "frontend/schema/normal/object_form.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "frontend/schema/normal/counting.h"
#include "support/bits.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {

bool ObjectProgress::operator==(const ObjectProgress& other) const {
  return rest == other.rest && next == other.next && size == other.size &&
         std::ranges::equal(used, other.used) && std::ranges::equal(taken, other.taken);
}

std::uint64_t ObjectProgress::hash() const {
  std::uint64_t hash = hash_of(rest, next, size);
  for (const std::uint64_t word : used) hash = hash_mix(hash, word);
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

const ObjectForm::Keys& ObjectForm::keys() {
  if (keys_.trie != nullptr || table_.named == 0) return keys_;
  Arena& arena = normal_.workspace().arena;
  return keys_ = spell_keys([&](std::string_view name) { return spell(arena, name); });
}

ObjectForm::Keys ObjectForm::spell_keys(
    const std::function<std::string_view(std::string_view)>& spelling) const {
  Keys keys;
  if (table_.named == 0) return keys;
  Arena& arena = normal_.workspace().arena;
  std::vector<std::pair<std::string_view, std::uint32_t>> spelled(table_.named);
  for (std::uint32_t slot = 0; slot < table_.named; ++slot) {
    spelled[slot] = {spelling(table_.slots[slot].name), slot};
  }
  std::ranges::sort(spelled);
  std::vector<std::string_view> words(table_.named);
  keys.slot_of_word = arena.array<std::uint32_t>(table_.named);
  keys.word_of_slot = arena.array<std::uint32_t>(table_.named);
  for (std::uint32_t word = 0; word < table_.named; ++word) {
    std::tie(words[word], keys.slot_of_word[word]) = spelled[word];
    keys.word_of_slot[spelled[word].second] = word;
  }
  keys.trie = grammar::WordTrie::build(arena, words);
  return keys;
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
    for (const std::uint32_t slot : next_slots(progress)) {
      if (slot < walk.second) continue;
      const std::uint64_t keys = keys_left(progress.taken, slot);
      for (const Move& move : moves(progress, slot)) {
        Count ways{keys};
        ways.multiply(normal_.count(move.value));
        // The keys of one class are met in every order.
        go_on(Walk{after(progress, slot, move), slot}, ways,
              table_.slots[slot].capacity - keys + 1);
      }
    }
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
  return progress.used.empty() || !test_bit(progress.used.data(), slot - table_.ordered);
}

std::vector<std::uint32_t> ObjectForm::next_slots(const ObjectProgress& progress) {
  std::vector<std::uint32_t> slots;
  const bool plain = is_plain(progress.rest);
  Outlook ahead = plain ? Outlook{} : outlook(progress);
  const auto leads_on = [&](std::uint32_t slot) {
    if (plain) return normal_.is_satisfiable(table_.slots[slot].value);
    return std::ranges::any_of(
        divide(ahead, slot), [&](const Move& move) { return can_finish(take(ahead, slot, move)); });
  };
  for (std::uint32_t slot = progress.next; slot < table_.slots.size(); ++slot) {
    if (is_free(progress, slot) && leads_on(slot)) slots.push_back(slot);
    if (slot >= table_.ordered) continue;
    if (table_.slots[slot].required) break;
    if (!plain) skip(ahead, slot);
  }
  spend(1 + slots.size() / 8);
  return slots;
}

std::vector<std::uint32_t> ObjectForm::closing_slots(const ObjectProgress& progress) {
  std::vector<std::uint32_t> slots = next_slots(progress);
  const auto is_required = [&](std::uint32_t slot) { return table_.slots[slot].required; };
  // Where any key may still follow, a required one may as well come first.
  const auto required = std::ranges::find_if(slots, is_required);
  if (required != slots.end() && progress.next == table_.ordered) return {*required};
  // After a comma some key must come, even if none is needed.
  if (!may_need_more_keys(progress) && !may_end(progress)) {
    std::erase_if(slots, [&](std::uint32_t slot) {
      return !is_required(slot) && formulas_.terms_at(progress.rest, slot).empty();
    });
  }
  return slots;
}

std::vector<Move> ObjectForm::moves(const ObjectProgress& progress, std::uint32_t slot) {
  if (is_plain(progress.rest)) return {{table_.slots[slot].value, progress.rest}};
  Outlook ahead = outlook(progress);
  for (std::uint32_t passed = progress.next; passed < std::min(slot, table_.ordered); ++passed) {
    skip(ahead, passed);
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
    const auto used = arena.array<std::uint64_t>(words_for_bits(table_.named - table_.ordered));
    std::ranges::copy(progress.used, used.begin());
    set_bit(used.data(), slot - table_.ordered);
    result.used = used;
  } else if (is_class(slot) && table_.slots[slot].capacity < kPlenty) {
    const std::span<std::uint64_t> taken = arena.copy(progress.taken);
    ++taken[slot - table_.named];
    result.taken = taken;
  }
  return result;
}

}  // namespace guideway::schema

#include "frontend/schema/normal/object_form.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "frontend/schema/normal/counting.h"
#include "support/check.h"
#include "support/hash.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::schema {

using grammar::BitTree;

ObjectForm::ObjectForm(NormalForm& normal, const Branch& branch, bool stays_open)
    : normal_(normal),
      formulas_(normal.workspace().arena, normal.shapes()),
      table_(make_object_table(normal, formulas_, branch, stays_open)),
      search_(normal, formulas_, table_),
      start_{.rest = table_.formula, .required = table_.required} {
  if (table_.has_scarce_class) {
    start_.taken =
        normal.workspace().arena.array<std::uint64_t>(table_.slots.size() - table_.named);
  }
  if (!table_.sizes_matter) return;
  enough_keys_ = table_.min_size;
  for (const std::uint64_t size : table_.size_thresholds)
    enough_keys_ = std::max(enough_keys_, size);
  size_cap_ = table_.max_size != kNoLimit ? kNoLimit : std::max(size_cap_, enough_keys_);
}

bool ObjectForm::is_satisfiable() {
  if (known_satisfiable_) return true;
  if (table_.formula->is_false()) return false;
  for (const Slot& slot : table_.slots) {
    if (slot.required && !normal_.is_satisfiable(slot.value)) return false;
  }
  known_satisfiable_ = is_plain(start_.rest) || search_.can_finish(search_.node_at(start_));
  return known_satisfiable_;
}

// In a plain form the slots are independent, so the count is a product.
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

// Objects that differ only in order are equal, so the walk takes members in the order of slots.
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
        // The keys of one class have no order, so a set of n of them is met n times as often as a
        // set of n - 1.
        go_on(Walk{after(progress, slot, move), slot}, ways,
              table_.slots[slot].capacity - keys + 1);
      }
    };
    const Offer next = offer(progress);
    BitTree::for_each_difference(next.names, nullptr, visit);
    std::ranges::for_each(next.classes, visit);
    return may_end(progress);
  });
}

bool ObjectForm::may_end(const ObjectProgress& progress) {
  return progress.required == 0 && (!table_.sizes_matter || progress.size >= table_.min_size) &&
         formulas_.holds_at_end(progress.rest, progress.size);
}

bool ObjectForm::owns(const ObjectProgress& progress) const {
  return known_satisfiable_ && formulas_.owns(progress.rest) && progress.next <= table_.ordered &&
         progress.required <= table_.required && progress.taken.size() == start_.taken.size();
}

bool ObjectForm::is_free(const ObjectProgress& progress, std::uint32_t slot) const {
  if (slot < table_.ordered) return slot >= progress.next;
  if (table_.is_class(slot)) return keys_left(progress.taken, slot) > 0;
  return progress.used == nullptr || !progress.used->has(slot);
}

bool ObjectForm::is_endless(const ObjectProgress& progress) {
  return progress.rest->is_true() && table_.max_size == kNoLimit &&
         std::ranges::any_of(table_.slots.subspan(table_.named), [&](const Slot& slot) {
           return slot.capacity == kPlenty && normal_.is_satisfiable(slot.value);
         });
}

std::vector<Move> ObjectForm::moves(const ObjectProgress& progress, std::uint32_t slot) {
  GUIDEWAY_DCHECK(owns(progress) && slot < table_.slots.size());
  if (is_plain(progress.rest)) return {{table_.slots[slot].value, progress.rest}};
  ObjectSearch::Node node = search_.node_at(progress);
  if (const std::uint32_t end = table_.passed_by(slot, progress.next); progress.next < end) {
    node.rest = formulas_.close(node.rest, progress.next, end - 1);
    const std::span<const std::uint32_t> sums = search_.spare_sums();
    if (!sums.empty()) node.spare -= sums[end] - sums[progress.next];
  }
  return search_.moves(node, slot);
}

ObjectProgress ObjectForm::after(const ObjectProgress& progress, std::uint32_t slot,
                                 const Move& move) {
  GUIDEWAY_DCHECK(owns(progress) && is_free(progress, slot));
  GUIDEWAY_DCHECK(move.value->is_known_satisfiable() && formulas_.owns(move.rest));
  Arena& arena = normal_.workspace().arena;
  ObjectProgress result = progress;
  result.rest = move.rest;
  result.next = slot < table_.ordered ? slot + 1 : table_.passed_by(slot, progress.next);
  result.required -= table_.slots[slot].required ? 1 : 0;
  result.size = std::min(progress.size + 1, size_cap_);
  if (slot >= table_.ordered && !table_.is_class(slot)) {
    mark_used(result, slot);
  } else if (table_.is_class(slot) && table_.slots[slot].capacity < kPlenty) {
    const std::span<std::uint64_t> taken = arena.copy(progress.taken);
    ++taken[slot - table_.named];
    result.taken = taken;
  }
  return result;
}

void ObjectForm::mark_used(ObjectProgress& progress, std::uint32_t name) {
  Arena& arena = normal_.workspace().arena;
  BitTree* used =
      progress.used != nullptr ? progress.used->copy(arena) : BitTree::empty(arena, table_.named);
  used->assign(arena, name, true);
  progress.used = used;
  progress.used_hash += hash_of(name, name);
  progress.used_optional += table_.slots[name].required ? 0 : 1;
}

// Works out one offer where the formula or the size matters.
//
// Only the slots that the formula mentions need a search each. Writing any other optional name
// leaves the formula as it is, so those names differ only in how many slots they skip. Skipping
// more never helps, so the ones that may come are all those before some cutoff, and one search
// usually settles a whole run of them.
class ObjectForm::OfferBuilder {
 public:
  OfferBuilder(ObjectForm& form, const ObjectProgress& progress)
      : form_(form),
        table_(form.table_),
        search_(form.search_),
        progress_(progress),
        node_(search_.node_at(progress)),
        sums_(search_.spare_sums()),
        at_(progress.next),
        cutoff_(table_.named) {}

  // The names of the window that may come. It skips the ordered ones in `node_` as it goes, so
  // leads_on() can afterwards be asked about the classes, which come after them.
  const BitTree* names(Window window) {
    std::vector<std::uint32_t> ordered = mentioned_in(window.first, window.end);
    // The required name at which the window ends needs a search of its own too.
    if (window.first < window.end && table_.slots[window.end - 1].required)
      ordered.push_back(window.end - 1);
    sort_distinct(ordered);
    for (const std::uint32_t slot : ordered) pass(slot);
    pass_unmentioned(window.end);
    if (window.unordered != 0) judge_unordered(mentioned_in(table_.ordered, table_.named));

    if (cutoff_ < table_.named) window.unordered = 0;
    window.end = std::min(window.end, cutoff_);
    const BitTree* unmentioned = form_.open_names(window);
    if (overrides_.empty()) return unmentioned;
    Arena& arena = form_.normal_.workspace().arena;
    BitTree* all = unmentioned->copy(arena);
    for (const auto& [name, may_come] : overrides_) all->assign(arena, name, may_come);
    return all;
  }

  // Whether some value for the slot leaves an object that can be finished.
  bool leads_on(std::uint32_t slot) { return !search_.moves(node_, slot, 1).empty(); }

 private:
  // Those in the formula, which need a search each.
  std::vector<std::uint32_t> mentioned_in(std::uint32_t first, std::uint32_t end) {
    std::vector<std::uint32_t> slots;
    if (first == end) return slots;
    for (const Formula* atom : form_.formulas_.atoms_at(progress_.rest, first, end - 1)) {
      slots.push_back(static_cast<std::uint32_t>(atom->first_slot));
    }
    sort_distinct(slots);
    return slots;
  }

  std::uint64_t spare_between(std::uint32_t first, std::uint32_t end) const {
    return sums_.empty() ? 0 : sums_[end] - sums_[first];
  }

  // Whether an unmentioned name may come once so many spare keys are skipped. There must be such a
  // name.
  bool takes_unmentioned(std::uint64_t skipped) {
    ObjectSearch::Node after = node_;
    ++after.size;
    if (table_.sizes_matter) after.spare -= skipped + 1;
    return search_.can_finish(std::move(after));
  }

  // Judges the run of unmentioned names before an ordered slot, and then the slot itself.
  void pass(std::uint32_t slot) {
    pass_unmentioned(slot);
    overrides_.emplace_back(slot, leads_on(slot));
    if (!table_.slots[slot].required) search_.skip(node_, slot);
    ++at_;
  }

  void pass_unmentioned(std::uint32_t end) {
    const std::uint64_t spare = spare_between(at_, end);
    const bool has_unmentioned = table_.sizes_matter ? spare > 0 : at_ < end;
    if (has_unmentioned && at_ < cutoff_ && !takes_unmentioned(spare - 1)) {
      cutoff_ = at_;
      // The last name of the run may not come. An earlier one can do better only by leaving more
      // spare keys, so the cutoff is found by bisection if sizes matter, and is here if not.
      for (std::uint32_t last = table_.sizes_matter ? end : at_; cutoff_ < last;) {
        const std::uint32_t middle = cutoff_ + (last - cutoff_) / 2;
        const std::uint64_t skipped = spare_between(at_, middle);
        if (skipped < spare && takes_unmentioned(skipped)) {
          cutoff_ = middle + 1;
        } else {
          last = middle;
        }
      }
    }
    node_.spare -= spare;
    at_ = end;
  }

  // Unordered names skip nothing, so one search settles all the unmentioned required ones, and
  // another all the unmentioned optional ones.
  void judge_unordered(std::span<const std::uint32_t> mentioned) {
    std::uint64_t unmentioned =
        spare_between(table_.ordered, table_.named) - progress_.used_optional;
    for (const std::uint32_t slot : mentioned) unmentioned -= spare_between(slot, slot + 1);
    const bool takes_required = search_.can_finish(node_);
    const bool takes_all = cutoff_ == table_.named && takes_required &&
                           (!table_.sizes_matter || unmentioned == 0 || takes_unmentioned(0));
    if (!takes_all) cutoff_ = std::min(cutoff_, table_.ordered);
    if (!takes_all && takes_required && progress_.required > 0) {
      spend(table_.named / 8);
      for (std::uint32_t slot = table_.ordered; slot < table_.named; ++slot) {
        if (table_.slots[slot].required)
          overrides_.emplace_back(slot, form_.is_free(progress_, slot));
      }
    }
    for (const std::uint32_t slot : mentioned) overrides_.emplace_back(slot, leads_on(slot));
  }

  ObjectForm& form_;
  const ObjectTable& table_;
  ObjectSearch& search_;
  const ObjectProgress& progress_;
  ObjectSearch::Node node_;  // With the ordered slots before at_ skipped.
  std::span<const std::uint32_t> sums_;
  std::uint32_t at_;
  std::uint32_t cutoff_;  // No unmentioned name from here on may come.
  // Names that were judged singly, and whether each may come. A later entry overrules an earlier.
  std::vector<std::pair<std::uint32_t, bool>> overrides_;
};

ObjectForm::Offer ObjectForm::offer(const ObjectProgress& progress) {
  GUIDEWAY_DCHECK(owns(progress));
  // No key may skip a required ordered name, so the offer ends at the next such name.
  const std::uint32_t required =
      progress.next < table_.ordered ? table_.slots[progress.next].next_required : table_.ordered;
  const bool stops_early = required < table_.ordered;
  const Window window{progress.next, std::min(required + 1, table_.ordered),
                      stops_early && !table_.interleaves ? 0 : table_.named - table_.ordered,
                      progress.used};
  std::optional<OfferBuilder> builder;
  if (!is_plain(progress.rest)) builder.emplace(*this, progress);

  Offer result;
  if (builder || window.first < window.end || window.unordered != 0) {
    result.names = builder ? builder->names(window) : open_names(window);
    if (result.names->size() == 0) result.names = nullptr;
  }
  if (stops_early) return result;
  const auto classes =
      normal_.workspace().arena.array<std::uint32_t>(table_.slots.size() - table_.named);
  spend(1 + classes.size() / 8);
  std::size_t count = 0;
  for (std::uint32_t slot = table_.named; slot < table_.slots.size(); ++slot) {
    if (!is_free(progress, slot)) continue;
    if (builder ? builder->leads_on(slot) : normal_.is_satisfiable(table_.slots[slot].value)) {
      classes[count++] = slot;
    }
  }
  result.classes = classes.first(count);
  return result;
}

// While one output is written, each window is nearly the last one. So this edits a copy of the last
// result, at the slots that have entered or left the range and those whose use has changed.
const BitTree* ObjectForm::open_names(Window window) {
  Arena& arena = normal_.workspace().arena;
  const std::uint64_t assumptions = normal_.assumptions();
  Window old = last_window_;
  const bool overlaps = std::max(old.first, window.first) < std::min(old.end, window.end) ||
                        std::min(old.unordered, window.unordered) != 0;
  if (!overlaps) old = {window.first, window.first, 0, window.used};
  BitTree* names = overlaps ? old.names->copy(arena) : BitTree::empty(arena, table_.named);
  const auto revise = [&](std::uint32_t slot) {
    spend();
    const bool is_open = slot < table_.ordered
                             ? window.first <= slot && slot < window.end
                             : slot - table_.ordered < window.unordered &&
                                   (window.used == nullptr || !window.used->has(slot));
    names->assign(arena, slot, is_open && normal_.is_satisfiable(table_.slots[slot].value));
  };
  for (const auto& [a, b] :
       {std::pair(old.first, window.first), std::pair(old.end, window.end),
        std::pair(table_.ordered + old.unordered, table_.ordered + window.unordered)}) {
    for (std::uint32_t slot = std::min(a, b); slot < std::max(a, b); ++slot) revise(slot);
  }
  BitTree::for_each_difference(old.used, window.used, revise);
  window.names = names;
  const bool is_empty = window.first == window.end && window.unordered == 0;
  if (assumptions == normal_.assumptions() && !is_empty) last_window_ = window;
  return names;
}

std::optional<std::uint32_t> ObjectForm::unavoidable_name(const ObjectProgress& progress,
                                                          const Offer& offer) const {
  if (progress.required == 0 || offer.names == nullptr) return {};
  if (progress.next < table_.ordered) {
    return table_.interleaves ? std::optional(progress.next) : std::nullopt;
  }
  spend(table_.named / 16);
  for (std::uint32_t slot = table_.ordered; slot < table_.named; ++slot) {
    if (table_.slots[slot].required && offer.names->has(slot)) return slot;
  }
  return {};
}

bool ObjectForm::is_offered(const Offer& offer, std::uint32_t slot) const {
  if (table_.is_class(slot)) return std::ranges::binary_search(offer.classes, slot);
  return offer.names != nullptr && offer.names->has(slot);
}

ObjectForm::Offer ObjectForm::offer_of(std::uint32_t slot) {
  Arena& arena = normal_.workspace().arena;
  if (table_.is_class(slot)) return {.classes = {arena.make<std::uint32_t>(slot), 1}};
  BitTree* names = BitTree::empty(arena, table_.named);
  names->assign(arena, slot, true);
  return {names};
}

std::vector<std::uint32_t> ObjectForm::mentioned(const ObjectProgress& progress,
                                                 const Offer& offer) {
  std::vector<std::uint32_t> slots;
  for (const Formula* atom : formulas_.atoms_at(progress.rest, 0, table_.slots.size())) {
    const auto slot = static_cast<std::uint32_t>(atom->first_slot);
    if (is_offered(offer, slot)) slots.push_back(slot);
  }
  sort_distinct(slots);
  return slots;
}

std::optional<ObjectProgress> ObjectForm::without(ObjectProgress progress, std::uint32_t name) {
  if (table_.slots[name].required) return std::nullopt;
  if (name < table_.ordered) {
    progress.rest = formulas_.close(progress.rest, progress.next, name);
    progress.next = name + 1;
  } else {
    progress.rest = formulas_.close(progress.rest, name, name);
    mark_used(progress, name);
  }
  if (!search_.can_finish(search_.node_at(progress))) return std::nullopt;
  return progress;
}

ObjectForm::Split ObjectForm::split(const ObjectProgress& progress, const Offer& offer) {
  if (const std::optional<std::uint32_t> name = unavoidable_name(progress, offer)) {
    return {offer_of(*name)};
  }
  // After a comma some key must come, even if none is needed.
  if (may_end(progress)) return {offer};
  std::vector<std::uint32_t> needed = mentioned(progress, offer);
  std::uint32_t first = needed.empty() ? table_.named : needed.front();
  const bool any_may_help = may_need_more_keys(progress);
  spend(table_.named / 16);
  for (std::uint32_t name = progress.next; name < std::min(first, table_.named); ++name) {
    if ((any_may_help || table_.slots[name].required) && is_offered(offer, name)) first = name;
  }
  if (!table_.is_class(first)) return {offer_of(first), without(progress, first)};
  return {{.classes = any_may_help ? offer.classes : normal_.workspace().arena.copy(needed)}};
}

ObjectForm::Offer ObjectForm::cheapest_key(
    const ObjectProgress& progress, const Offer& offer,
    const std::function<std::span<const std::uint32_t>()>& by_price) {
  // split() makes about a state for each name and each key that is wanted. So few are soon made.
  constexpr std::uint64_t kFewStates = 64;
  if (!may_need_more_keys(progress) || may_end(progress) || unavoidable_name(progress, offer))
    return {};
  std::uint64_t wanted = enough_keys_ - std::min(enough_keys_, progress.size + progress.required);
  const std::uint64_t names = table_.named - progress.next - progress.used_optional;
  if (names * std::min(wanted, kFewStates + 1) <= kFewStates) return {};
  auto first = static_cast<std::uint32_t>(table_.slots.size());
  if (const std::vector<std::uint32_t> needed = mentioned(progress, offer); !needed.empty()) {
    first = needed.front();
    if (first >= table_.ordered && !table_.is_class(first)) return {};
  }
  spend(table_.named / 16);
  for (const std::uint32_t slot : by_price()) {
    const Slot& entry = table_.slots[slot];
    if (!is_free(progress, slot) || (wanted == 0 && !entry.required)) continue;
    first = std::min(first, slot);
    if (!entry.required) wanted -= std::min(wanted, keys_left(progress.taken, slot));
  }
  return is_offered(offer, first) ? offer_of(first) : Offer{};
}

}  // namespace guideway::schema

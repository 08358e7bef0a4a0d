// Which keys may come next in an object.

#include <algorithm>
#include <utility>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::schema {

using grammar::BitTree;

// Works out one offer where a formula or the size matters. Only the slots that the formula mentions
// are judged singly. The other optional names, the quiet ones, differ only in what they skip, so
// those that may come are all before some cut.
class ObjectForm::Offering {
 public:
  Offering(ObjectForm& form, const ObjectProgress& progress)
      : form_(form),
        table_(form.table_),
        progress_(progress),
        ahead_(form.outlook(progress)),
        sums_(form.spare_sums()),
        at_(progress.next),
        cut_(table_.named) {}

  // Judges the names before `end`, and leaves the outlook at the last ordered one of them.
  const BitTree* names(std::uint32_t end) {
    std::vector<std::uint32_t> singled = mentioned_before(end);
    auto slot = singled.begin();
    for (; slot != singled.end() && *slot < table_.ordered; ++slot) pass(*slot);
    if (at_ < end) pass_quiet(std::min(end, table_.ordered));
    if (table_.ordered < end) judge_unordered({slot, singled.end()});

    const BitTree* quiet = form_.open_names({progress_.next, std::min(cut_, end), progress_.used});
    if (verdicts_.empty()) return quiet;
    Arena& arena = form_.normal_.workspace().arena;
    BitTree* all = quiet->copy(arena);
    for (const auto& [name, may_come] : verdicts_) all->assign(arena, name, may_come);
    return all;
  }

  bool leads_on(std::uint32_t slot) {
    return std::ranges::any_of(form_.divide(ahead_, slot), [&](const Move& move) {
      return form_.can_finish(form_.take(ahead_, slot, move));
    });
  }

 private:
  // With the ordered name that is required, if one is there.
  std::vector<std::uint32_t> mentioned_before(std::uint32_t end) {
    std::vector<std::uint32_t> slots;
    if (end == progress_.next) return slots;
    for (const Formula* atom : form_.formulas_.atoms_at(progress_.rest, progress_.next, end - 1)) {
      slots.push_back(static_cast<std::uint32_t>(atom->first_slot));
    }
    if (end <= table_.ordered && table_.slots[end - 1].required) slots.push_back(end - 1);
    sort_distinct(slots);
    return slots;
  }

  std::uint64_t spare_between(std::uint32_t first, std::uint32_t end) const {
    return sums_.empty() ? 0 : sums_[end] - sums_[first];
  }

  // Whether a quiet name may come once so many spare keys are skipped. There must be such a name.
  bool takes_quiet(std::uint64_t skipped) {
    Outlook after = ahead_;
    ++after.size;
    if (form_.sizes_matter_) after.spare -= skipped + 1;
    return form_.can_finish(std::move(after));
  }

  void pass(std::uint32_t slot) {
    pass_quiet(slot);
    verdicts_.emplace_back(slot, leads_on(slot));
    if (!table_.slots[slot].required) form_.skip(ahead_, slot);
    ++at_;
  }

  void pass_quiet(std::uint32_t end) {
    const std::uint64_t spare = spare_between(at_, end);
    const bool has_quiet = form_.sizes_matter_ ? spare > 0 : at_ < end;
    if (has_quiet && at_ < cut_ && !takes_quiet(spare - 1)) {
      cut_ = at_;
      // Only a lack of keys can tell one from another.
      for (std::uint32_t last = form_.sizes_matter_ ? end : at_; cut_ < last;) {
        const std::uint32_t middle = cut_ + (last - cut_) / 2;
        const std::uint64_t skipped = spare_between(at_, middle);
        skipped < spare&& takes_quiet(skipped) ? cut_ = middle + 1 : last = middle;
      }
    }
    ahead_.spare -= spare;
    at_ = end;
  }

  void judge_unordered(std::span<const std::uint32_t> singled) {
    std::uint64_t quiet = spare_between(table_.ordered, table_.named) - progress_.used_optional;
    for (const std::uint32_t slot : singled) quiet -= spare_between(slot, slot + 1);
    const bool takes_required = form_.can_finish(ahead_);
    const bool takes_all = cut_ == table_.named && takes_required &&
                           (!form_.sizes_matter_ || quiet == 0 || takes_quiet(0));
    if (!takes_all) cut_ = std::min(cut_, table_.ordered);
    if (!takes_all && takes_required && progress_.required > 0) {
      spend(table_.named / 8);
      for (std::uint32_t slot = table_.ordered; slot < table_.named; ++slot) {
        if (table_.slots[slot].required)
          verdicts_.emplace_back(slot, form_.is_free(progress_, slot));
      }
    }
    for (const std::uint32_t slot : singled) verdicts_.emplace_back(slot, leads_on(slot));
  }

  ObjectForm& form_;
  const ObjectTable& table_;
  const ObjectProgress& progress_;
  Outlook ahead_;  // With the ordered slots before at_ skipped.
  std::span<const std::uint32_t> sums_;
  std::uint32_t at_;
  std::uint32_t cut_;
  std::vector<std::pair<std::uint32_t, bool>> verdicts_;  // A later one overrules an earlier.
};

ObjectForm::Offer ObjectForm::offer(const ObjectProgress& progress) {
  const std::uint32_t required =
      progress.next < table_.ordered ? table_.slots[progress.next].next_required : table_.ordered;
  const bool stops_early = required < table_.ordered;
  const std::uint32_t end = stops_early ? required + 1 : table_.named;
  std::optional<Offering> offering;
  if (!is_plain(progress.rest)) offering.emplace(*this, progress);

  Offer result;
  if (offering || progress.next < end) {
    result.names =
        offering ? offering->names(end) : open_names({progress.next, end, progress.used});
    if (result.names->size() == 0) result.names = nullptr;
  }
  if (stops_early) return result;
  const auto classes =
      normal_.workspace().arena.array<std::uint32_t>(table_.slots.size() - table_.named);
  spend(1 + classes.size() / 8);
  std::size_t count = 0;
  for (std::uint32_t slot = table_.named; slot < table_.slots.size(); ++slot) {
    if (!is_free(progress, slot)) continue;
    if (offering ? offering->leads_on(slot) : normal_.is_satisfiable(table_.slots[slot].value)) {
      classes[count++] = slot;
    }
  }
  result.classes = classes.first(count);
  return result;
}

// It changes a copy of the last result, which is nearly the same while one output is written.
const BitTree* ObjectForm::open_names(Window window) {
  Arena& arena = normal_.workspace().arena;
  const std::uint64_t assumptions = normal_.assumptions();
  Window old = last_window_;
  const bool overlaps = std::max(old.first, window.first) < std::min(old.end, window.end);
  if (!overlaps) old = {window.first, window.first, window.used};
  BitTree* names = overlaps ? old.names->copy(arena) : BitTree::empty(arena, table_.named);
  const auto revise = [&](std::uint32_t slot) {
    spend();
    const bool is_open = window.first <= slot && slot < window.end &&
                         (window.used == nullptr || !window.used->has(slot));
    names->assign(arena, slot, is_open && normal_.is_satisfiable(table_.slots[slot].value));
  };
  for (const auto& [a, b] : {std::pair(old.first, window.first), std::pair(old.end, window.end)}) {
    for (std::uint32_t slot = std::min(a, b); slot < std::max(a, b); ++slot) revise(slot);
  }
  BitTree::for_each_difference(old.used, window.used, revise);
  window.names = names;
  if (assumptions == normal_.assumptions() && window.first < window.end) last_window_ = window;
  return names;
}

std::optional<std::uint32_t> ObjectForm::unavoidable_name(const ObjectProgress& progress,
                                                          const Offer& offer) const {
  if (progress.next < table_.ordered || progress.required == 0 || offer.names == nullptr) return {};
  spend(table_.named / 16);
  for (std::uint32_t slot = table_.ordered; slot < table_.named; ++slot) {
    if (table_.slots[slot].required && offer.names->has(slot)) return slot;
  }
  return {};
}

ObjectForm::Offer ObjectForm::closing_offer(const ObjectProgress& progress, const Offer& offer) {
  Arena& arena = normal_.workspace().arena;
  BitTree* names = BitTree::empty(arena, table_.named);
  if (const std::optional<std::uint32_t> slot = unavoidable_name(progress, offer)) {
    names->assign(arena, *slot, true);
    return {names};
  }
  // After a comma some key must come, even if none is needed.
  if (may_need_more_keys(progress) || may_end(progress)) return offer;
  std::vector<std::uint32_t> needed;
  for (const Formula* atom : formulas_.atoms_at(progress.rest, 0, table_.slots.size())) {
    needed.push_back(static_cast<std::uint32_t>(atom->first_slot));
  }
  if (progress.next < table_.ordered &&
      table_.slots[progress.next].next_required < table_.ordered) {
    needed.push_back(table_.slots[progress.next].next_required);
  } else if (progress.required > 0) {
    spend((table_.named - table_.ordered) / 8);
    for (std::uint32_t slot = table_.ordered; slot < table_.named; ++slot) {
      if (table_.slots[slot].required) needed.push_back(slot);
    }
  }
  sort_distinct(needed);
  std::erase_if(needed, [&](std::uint32_t slot) {
    if (is_class(slot)) return !std::ranges::binary_search(offer.classes, slot);
    names->assign(arena, slot, offer.names != nullptr && offer.names->has(slot));
    return true;
  });
  return {names->size() > 0 ? names : nullptr, arena.copy(needed)};
}

}  // namespace guideway::schema

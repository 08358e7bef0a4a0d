// Whether an object can still be finished: a search over the slots that its formula mentions.

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/normal/witness.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::schema {

class ObjectForm::Search {
 public:
  explicit Search(ObjectForm& form)
      : form_(form),
        table_(form.table_),
        by_formula_(!form.sizes_matter_ && form.start_.taken.empty()) {}

  bool run(Outlook start) {
    const Formula* goal = start.rest;
    const std::uint64_t assumptions = form_.normal_.assumptions();
    if (by_formula_ && goal->atoms == Formula::kManyAtoms && !form_.normal_.is_deciding()) {
      Arena& arena = form_.normal_.workspace().arena;
      if (form_.witness_ == nullptr) form_.witness_ = arena.make<Witness>(form_.normal_, table_);
      witness_ = form_.witness_;
    }
    bool found = reach(std::move(start), {});
    while (!found && !pending_.empty()) {
      const Pending next = std::move(pending_.back());
      pending_.pop_back();
      path_.resize(next.depth);
      path_.push_back(next.choice);
      found = expand(next.outlook);
    }
    if (by_formula_ && found) goal->outlook = Formula::Outlook::attainable;
    if (by_formula_ && !found && assumptions == form_.normal_.assumptions()) {
      for (const Key& key : seen_) std::get<0>(key)->outlook = Formula::Outlook::hopeless;
    }
    return found;
  }

 private:
  using Key = std::tuple<const Formula*, std::uint64_t, std::uint64_t, std::uint64_t,
                         std::vector<std::uint64_t>>;

  // What was put in a slot: null for nothing.
  struct Choice {
    std::uint64_t slot = kNoLimit;
    Shape* values = nullptr;
  };

  struct Pending {
    Outlook outlook;
    Choice choice;
    std::size_t depth;
  };

  // Returns whether the outlook is plainly good, and queues it if that is still open.
  bool reach(Outlook outlook, Choice choice) {
    if (!is_good(outlook, choice)) return false;
    if (witness_ == nullptr) return true;
    path_.push_back(choice);
    for (const Choice& made : path_) {
      if (made.slot != kNoLimit) witness_->fill(made.slot, made.values);
    }
    return true;
  }

  bool is_good(Outlook& outlook, Choice choice) {
    spend(4);
    const Formula* rest = outlook.rest;
    if (rest->is_false() || rest->outlook == Formula::Outlook::hopeless) return false;
    if (rest->outlook == Formula::Outlook::attainable) return true;
    if (form_.sizes_matter_) {
      const std::uint64_t fewest = outlook.size + outlook.required;
      const std::uint64_t least = std::max(fewest, table_.min_size);
      const std::uint64_t most = std::min(fewest + outlook.spare, table_.max_size);
      if (least > most) return false;
      if (rest->urgent_slot == kNoLimit) return some_size_fits(rest, least, most);
      if (least == fewest && needs_no_more(rest, fewest)) return true;
    } else {
      if (needs_no_more(rest, 0) || (witness_ != nullptr && witness_->satisfies(*rest)))
        return true;
      outlook.size = outlook.required = 0;
    }
    if (seen_.emplace(rest, outlook.size, outlook.required, outlook.spare, outlook.taken).second) {
      spend(12);
      pending_.push_back({std::move(outlook), choice, path_.size()});
    }
    return false;
  }

  bool needs_no_more(const Formula* rest, std::uint64_t size) {
    return rest->urgent_slot >= Formula::kOptional && form_.formulas_.holds_at_end(rest, size);
  }

  bool some_size_fits(const Formula* rest, std::uint64_t least, std::uint64_t most) {
    const auto fits = [&](std::uint64_t size) {
      return size >= least && size <= most && form_.formulas_.holds_at_end(rest, size);
    };
    return fits(least) || std::ranges::any_of(table_.turning_sizes, fits);
  }

  bool expand(const Outlook& outlook) {
    const std::uint64_t slot = witness_ != nullptr
                                   ? witness_->culprit(*outlook.rest)
                                   : outlook.rest->urgent_slot & ~Formula::kOptional;
    const std::vector<Move> moves = form_.divide(outlook, slot);
    const auto changes_nothing = [&](const Move& move) { return move.rest == outlook.rest; };
    if (!table_.slots[slot].required) {
      Outlook skipped = outlook;
      form_.skip(skipped, slot);
      // Keys of a class that leave the formula as it is can still make up the size.
      if (std::ranges::any_of(moves, changes_nothing)) skipped.spare = outlook.spare;
      if (reach(std::move(skipped), {slot})) return true;
    }
    return std::ranges::any_of(moves, [&](const Move& move) {
      return !changes_nothing(move) && reach(form_.take(outlook, slot, move), {slot, move.value});
    });
  }

  ObjectForm& form_;
  const ObjectTable& table_;
  bool by_formula_;             // The answer depends on the formula alone, and is noted there.
  Witness* witness_ = nullptr;  // Only for a large formula.
  MeteredVector<Pending> pending_;
  std::vector<Choice> path_;  // To the outlook in hand.
  std::set<Key, std::less<>, Metered<Key>> seen_;
};

bool ObjectForm::can_finish(Outlook outlook) {
  const Nested nested;
  return Search(*this).run(std::move(outlook));
}

std::uint64_t ObjectForm::spare_keys(std::span<const std::uint64_t> taken, std::uint64_t slot) {
  const Slot& entry = table_.slots[slot];
  if (!sizes_matter_ || entry.required || !normal_.is_satisfiable(entry.value)) return 0;
  return keys_left(taken, slot);
}

// While shapes are being decided, the sums may be too low, and are not kept.
std::span<const std::uint32_t> ObjectForm::spare_sums() {
  if (!sizes_matter_ || !spare_sums_.empty()) return spare_sums_;
  const std::uint64_t assumptions = normal_.assumptions();
  spend(table_.named / 8);
  const auto sums = normal_.workspace().arena.array<std::uint32_t>(table_.named + 1);
  for (std::uint32_t slot = 0; slot < table_.named; ++slot) {
    sums[slot + 1] = sums[slot] + static_cast<std::uint32_t>(spare_keys({}, slot));
  }
  if (assumptions == normal_.assumptions()) spare_sums_ = sums;
  return sums;
}

ObjectForm::Outlook ObjectForm::outlook(const ObjectProgress& progress) {
  Outlook result{progress.rest,
                 progress.size,
                 progress.required,
                 0,
                 {progress.taken.begin(), progress.taken.end()}};
  if (!sizes_matter_) return result;
  const std::span<const std::uint32_t> sums = spare_sums();
  result.spare = sums.back() - sums[progress.next] - progress.used_optional;
  for (std::uint32_t slot = table_.named; slot < table_.slots.size(); ++slot) {
    result.spare += spare_keys(progress.taken, slot);
  }
  return result;
}

void ObjectForm::skip(Outlook& outlook, std::uint64_t slot) {
  outlook.rest = formulas_.close(outlook.rest, slot, slot);
  outlook.spare -= spare_keys(outlook.taken, slot);
}

std::vector<Move> ObjectForm::divide(const Outlook& outlook, std::uint64_t slot) {
  return normal_.divide(formulas_, outlook.rest, slot, table_.slots[slot].value,
                        keys_left(outlook.taken, slot) == 1);
}

ObjectForm::Outlook ObjectForm::take(Outlook outlook, std::uint64_t slot, const Move& move) {
  const Slot& entry = table_.slots[slot];
  outlook.rest = move.rest;
  if (!sizes_matter_ && !is_class(slot)) return outlook;
  ++outlook.size;
  if (entry.required) {
    --outlook.required;
  } else if (entry.capacity < kPlenty) {
    outlook.spare -= sizes_matter_ ? 1 : 0;
    if (is_class(slot)) ++outlook.taken[slot - table_.named];
  }
  return outlook;
}

}  // namespace guideway::schema

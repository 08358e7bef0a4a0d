// Whether an array can still be finished.

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "frontend/schema/normal/array_form.h"
#include "support/hash.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::schema {

using Novelty = ItemMove::Novelty;

// is_satisfiable() has seen to it that each index below the least size can be filled.
bool ArrayForm::is_settled(const ArrayProgress& progress, std::span<const Family> families) const {
  if (may_end(progress)) return true;
  if (!progress.rest->is_true()) return is_known_good(progress);
  if (!compares_items_ || !unique_) return true;
  const auto is_plenty = [](const Family& family) { return family.count.at_least == kPlenty; };
  return std::ranges::all_of(families, is_plenty) ||
         (families.size() == 1 && families.front().count.at_least >= min_size_);
}

bool ArrayForm::is_known_good(const ArrayProgress& progress) const {
  return good_.find(hash_of(progress.rest, progress.size), [&](const Good& good) {
    return good.rest == progress.rest && good.size == progress.size;
  }) != nullptr;
}

void ArrayForm::note_good(const ArrayProgress& progress) {
  if (compares_items_ || is_known_good(progress)) return;
  good_.insert(hash_of(progress.rest, progress.size),
               normal_.workspace().arena.make<Good>(progress.rest, progress.size));
}

bool ArrayForm::is_hopeless(const ArrayProgress& progress) const {
  return progress.rest->is_false() || progress.rest->fewest_members[1] > max_size_ - progress.size;
}

// The progress after a move, and then after as many like it as only count down.
ArrayProgress ArrayForm::leap(const ArrayProgress& from, const ItemMove& move,
                              std::span<const Family> families) {
  ArrayProgress after = move.after;
  if (move.novelty == Novelty::repeated) return after;
  Shapes& shapes = normal_.shapes();
  Shape* values = move.value;
  std::vector<Assertion> facts;
  std::uint64_t times = kNoLimit;
  for (const Formula* atom : formulas_.atoms_at(after.rest, after.size, after.size)) {
    Assertion fact{atom->claim.term, atom->claim.holds, true};
    if (!normal_.is_satisfiable(shapes.refine(values, fact))) {
      fact = !fact;
      times = std::min(times, atom->allowance);
      if (std::ranges::count(facts, fact) == 0) facts.push_back(fact);
    }
    values = shapes.refine(values, fact);
  }
  if (facts.empty()) times = min_size_ - std::min(min_size_, after.size);
  times = std::min(times, max_size_ - after.size);
  for (std::size_t i = 0; i < after.used.size(); ++i) {
    if (after.used[i] == from.used[i]) continue;
    times = std::min(times, families[i].count.at_least - after.used[i]);
    after.used[i] += times;
  }
  for (const Assertion fact : facts) {
    after.rest = formulas_.learn_often(after.rest, after.size, fact, times);
  }
  after.size += times;
  return after;
}

// A short search among arrays that are made of long runs of like items. It may miss a way. It
// starts where all indices are alike.
bool ArrayForm::leaps_to_end(const ArrayProgress& start, std::span<const Family> families) {
  constexpr std::uint64_t kFew = 2;
  constexpr std::size_t kMostMoves = 1024;
  if (greatest_count_ <= kFew && start.rest->atoms <= kFew) return false;
  std::vector<std::pair<ArrayProgress, ItemMove>> pending;
  ArrayProgress progress = start;
  for (std::size_t moves = 0; moves < kMostMoves; pending.pop_back()) {
    if (is_settled(progress, families)) return true;
    for (ItemMove& move :
         is_hopeless(progress) ? std::vector<ItemMove>() : steps(progress, families)) {
      spend(16);
      ++moves;
      if (move.novelty == Novelty::fresh_if_left || is_hopeless(move.after)) continue;
      if (is_settled(move.after, families)) return true;
      if (may_help(progress, move)) pending.emplace_back(progress, std::move(move));
    }
    if (pending.empty()) break;
    progress = leap(pending.back().first, pending.back().second, families);
  }
  return false;
}

std::optional<bool> ArrayForm::may_finish(const ArrayProgress& start,
                                          std::span<const Family> families) {
  if (is_settled(start, families)) return true;
  if (is_hopeless(start)) return false;
  const Nested nested;
  if (start.size >= uniform_from_ && leaps_to_end(start, families)) return true;
  return search(start, families);
}

// Breadth first, so that each state is met with the fewest items.
std::optional<bool> ArrayForm::search(const ArrayProgress& start,
                                      std::span<const Family> families) {
  struct Visit {
    ArrayProgress progress;
    std::size_t before;
  };
  const std::uint64_t horizon = std::max(min_size_, uniform_from_);
  MeteredVector<Visit> visits = {{start, 0}};
  std::set<ArrayProgress, std::less<>, Metered<ArrayProgress>> seen;
  bool uncounted = false;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    for (ItemMove& move : steps(visits[i].progress, families)) {
      spend(16 + move.after.used.size());
      if (is_hopeless(move.after)) continue;
      if (move.novelty == Novelty::fresh_if_left) {
        uncounted = true;
      } else if (is_settled(move.after, families) ||
                 (move.after.size == uniform_from_ && leaps_to_end(move.after, families))) {
        for (; i != 0; i = visits[i].before) note_good(visits[i].progress);
        note_good(start);
        return true;
      } else if (may_help(visits[i].progress, move)) {
        ArrayProgress key = move.after;
        key.size = std::min(key.size, horizon);
        if (seen.insert(std::move(key)).second) visits.push_back({std::move(move.after), i});
      }
    }
  }
  return uncounted ? std::nullopt : std::optional(false);
}

bool ArrayForm::can_finish(const ArrayProgress& start, std::span<const Family> families) {
  if (const std::optional<bool> known = may_finish(start, families)) return *known;
  normal_.note_uncountable(*unique_term_);
  return false;
}

}  // namespace guideway::schema

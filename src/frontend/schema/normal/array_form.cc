#include "frontend/schema/normal/array_form.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "frontend/schema/normal/counting.h"
#include "support/check.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::schema {

using Novelty = ItemMove::Novelty;

ArrayForm::ArrayForm(NormalForm& normal, const Branch& branch)
    : normal_(normal),
      formulas_(normal.workspace().arena, normal.shapes()),
      known_live_(normal.workspace().arena) {
  std::vector<Assertion> others = branch.others;
  for (const Assertion assertion : branch.leaves) {
    const Predicate* leaf = assertion.predicate;
    if (leaf->kind == Predicate::Kind::item_count) {
      min_size_ = std::max(min_size_, leaf->min);
      max_size_ = std::min(max_size_, leaf->max);
    } else if (leaf->kind == Predicate::Kind::items) {
      leaf->min == leaf->max ? single_ranges_.push_back({leaf->min, ranges_.size()})
                             : wide_ranges_.push_back(ranges_.size());
      ranges_.push_back(assertion);
      uniform_from_ = std::max(uniform_from_, leaf->max == kNoLimit ? leaf->min : leaf->max + 1);
      if (leaf->min != 0 || leaf->max != kNoLimit) item_predicates_.push_back(leaf->value);
    } else if (leaf->kind == Predicate::Kind::unique) {
      unique_ = true;
      unique_predicate_ = leaf;
    } else {
      others.push_back({leaf});
    }
  }
  std::ranges::sort(single_ranges_);
  greatest_count_ = min_size_;
  for (const Branch::Choice choice : branch.choices) {
    for (std::size_t i = 0; i < choice.one->parts.size(); ++i) {
      if (i != choice.chosen) others.push_back({choice.one->parts[i], false});
    }
  }
  formula_ = others.empty()
                 ? formulas_.constant(true)
                 : formulas_.translate(others, json::Kind::array,
                                       [&](const Predicate& leaf) { return translate(leaf); });
  compares_items_ = (unique_ || formula_->mentions_distinct) && max_size_ > 1;
}

const Formula* ArrayForm::every(std::uint64_t first, std::uint64_t last,
                                const Predicate* predicate) {
  uniform_from_ = std::max(uniform_from_, last == kNoLimit ? first : last + 1);
  item_predicates_.push_back(predicate);
  return formulas_.failures(first, last, {predicate});
}

// An array has at most `size` items if every item from that index on satisfies "false".
const Formula* ArrayForm::size_at_most(std::uint64_t size) {
  if (size >= max_size_ || size < min_size_) return formulas_.constant(size >= max_size_);
  return every(size, kNoLimit, normal_.shapes().false_predicate());
}

const Formula* ArrayForm::translate(const Predicate& leaf) {
  if (leaf.kind == Predicate::Kind::items) return every(leaf.min, leaf.max, leaf.value);
  if (leaf.kind == Predicate::Kind::unique) {
    unique_predicate_ = &leaf;
    return unique_ ? formulas_.constant(true) : formulas_.distinct();
  }
  if (leaf.kind == Predicate::Kind::contains) item_predicates_.push_back(leaf.value);
  const auto at_most = [&](std::uint64_t count) {
    if (leaf.kind == Predicate::Kind::item_count) return size_at_most(count);
    if (count >= max_size_) return formulas_.constant(true);
    greatest_count_ = std::max(greatest_count_, count);
    // At most `count` items satisfy the value if at most so many fail its negation.
    return formulas_.failures(0, kNoLimit, {leaf.value, false}, count);
  };
  std::vector<const Formula*> parts = {at_most(leaf.max)};
  if (leaf.min > 0) parts.push_back(formulas_.negate(at_most(leaf.min - 1)));
  return formulas_.connect(Formula::Kind::all, parts);
}

Shape* ArrayForm::values_at(std::uint64_t index, Shape* values) {
  spend(1 + wide_ranges_.size() / 16);
  const auto apply = [&](std::size_t position) {
    const Assertion range = ranges_[position];
    if (range.predicate->min <= index && index <= range.predicate->max) {
      values = normal_.shapes().refine(values, range.about(range.predicate->value));
    }
  };
  // The two lists are merged so that predicates apply in their order of appearance, which gives the
  // order of keys inside the values.
  auto single = std::ranges::lower_bound(single_ranges_, std::pair(index, std::size_t{0}));
  const auto apply_singles_before = [&](std::size_t position) {
    for (; single != single_ranges_.end() && *single < std::pair(index, position); ++single) {
      apply(single->second);
    }
  };
  for (const std::size_t position : wide_ranges_) {
    apply_singles_before(position);
    apply(position);
  }
  apply_singles_before(ranges_.size());
  return values;
}

std::vector<Shape*> ArrayForm::values_by_index() {
  std::vector<Shape*> values;
  for (const auto& [index, position] : single_ranges_) {
    values.push_back(values_at(index, normal_.shapes().anything()));
  }
  values.push_back(values_at(uniform_from_, normal_.shapes().anything()));
  return values;
}

// Partition refinement: start from what every item must satisfy, and split by each predicate that
// only some items are asked about. A class that looks empty under an assumption may not be, so such
// a result is not kept.
std::vector<ArrayForm::ItemClass> ArrayForm::item_classes() {
  Shapes& shapes = normal_.shapes();
  if (!compares_items_) return {{shapes.anything(), {}}};
  if (has_classes_) return classes_;
  const Nested nested;
  const std::uint64_t assumptions = normal_.assumptions();
  std::vector<Shape*> parts = {shapes.anything()};
  for (const Assertion range : ranges_) {
    if (range.predicate->min != 0 || range.predicate->max != kNoLimit) continue;
    parts.front() = shapes.refine(parts.front(), range.about(range.predicate->value));
  }
  for (const Predicate* predicate : item_predicates_) {
    std::vector<Shape*> finer;
    for (Shape* whole : parts) {
      for (const bool holds : {true, false}) {
        spend();
        Shape* part = shapes.refine(whole, {predicate, holds});
        if (normal_.is_satisfiable(part)) finer.push_back(part);
      }
    }
    parts = std::move(finer);
  }
  std::vector<ItemClass> classes;
  classes.reserve(parts.size());
  for (Shape* values : parts) classes.push_back({values, normal_.count(values)});
  if (assumptions == normal_.assumptions()) {
    classes_ = classes;
    has_classes_ = true;
  }
  return classes;
}

ArrayProgress ArrayForm::start(std::span<const ItemClass> classes) const {
  return {formula_, 0, std::vector<std::uint64_t>(compares_items_ ? classes.size() : 0)};
}

ArrayProgress ArrayForm::start() {
  GUIDEWAY_DCHECK(known_satisfiable_);
  return start(item_classes());
}

bool ArrayForm::has_plenty_of_strings() {
  const std::vector<ItemClass> classes = item_classes();
  if (!unique_ || classes.size() != 1) return false;
  const StringSet& strings = normal_.scalars().strings(*classes.front().values);
  return strings.exceptions.empty() &&
         normal_.scalars().count_unlisted(strings, kPlenty) == kPlenty;
}

bool ArrayForm::may_end(const ArrayProgress& progress) const {
  return progress.size >= min_size_ && progress.rest->holds_at_end;
}

bool ArrayForm::is_satisfiable() {
  if (known_satisfiable_) return true;
  if (min_size_ > max_size_ || formula_->is_false()) return false;
  for (std::uint64_t index = 0; index < std::min(min_size_, uniform_from_ + 1); ++index) {
    if (!normal_.is_satisfiable(values_at(index, normal_.shapes().anything()))) return false;
  }
  if (!may_end({formula_})) {
    const std::vector<ItemClass> classes = item_classes();
    if (!can_finish(start(classes), classes)) return false;
  }
  known_satisfiable_ = true;
  return true;
}

// Without a formula or uniqueness the indices are independent, so the count is a sum over sizes of
// products over indices.
Count ArrayForm::count() {
  if (!formula_->is_true() || compares_items_) return count_by_walking();
  Count total{may_end({formula_}) ? 1U : 0U};
  Count of_size{1};
  for (std::uint64_t index = 0; index < max_size_ && total.at_least < kPlenty; ++index) {
    const Count values = normal_.count(values_at(index, normal_.shapes().anything()));
    if (values.at_least == 0) break;
    if (index >= uniform_from_ && max_size_ == kNoLimit) return {kPlenty};
    of_size.multiply(values);
    if (index >= uniform_from_ && values.at_least == 1) {
      of_size.multiply({std::min(max_size_ - std::max(index + 1, min_size_) + 1, kPlenty)});
      total.add(of_size);
      break;
    }
    if (index + 1 >= min_size_ || of_size.at_least == kPlenty) total.add(of_size);
  }
  return total;
}

Count ArrayForm::count_by_walking() {
  const std::vector<ItemClass> classes = item_classes();
  return count_walks(start(classes), [&](const ArrayProgress& progress, const auto& go_on) {
    for (const ItemMove& move : steps(progress, classes)) {
      const std::optional<bool> leads_on = may_finish(move.after, classes);
      if (leads_on != true) {
        go_on(move.after, {0, leads_on.has_value()});
        continue;
      }
      Count ways = move.novelty == Novelty::repeated ? Count{move.used} : normal_.count(move.value);
      if (move.novelty != Novelty::repeated && ways.at_least != kPlenty) {
        ways.at_least -= std::min(ways.at_least, move.used);
      }
      go_on(move.after, ways);
    }
    return may_end(progress);
  });
}

std::vector<ItemMove> ArrayForm::steps(const ArrayProgress& progress,
                                       std::span<const ItemClass> classes) {
  GUIDEWAY_DCHECK(progress.used.size() == (compares_items_ ? classes.size() : 0));
  std::vector<ItemMove> result;
  const std::uint64_t index = progress.size;
  if (index >= max_size_) return result;
  const bool size_matters = max_size_ != kNoLimit || index < std::max(min_size_, uniform_from_);
  const std::uint64_t size = size_matters || index == 0 ? index + 1 : index;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    std::vector<Move> moves;
    normal_.divide(formulas_, progress.rest, index, values_at(index, classes[i].values), true,
                   [&](const Move& move) {
                     moves.push_back(move);
                     return false;
                   });
    for (const Move& move : moves) {
      GUIDEWAY_DCHECK(move.value->is_known_satisfiable());
      ItemMove step{move.value, Novelty::any, {move.rest, size, progress.used}};
      if (!compares_items_ || (!unique_ && !move.rest->mentions_distinct)) {
        result.push_back(std::move(step));
        continue;
      }
      step.used = progress.used[i];
      if (!unique_ && progress.used[i] > 0) {
        result.push_back({move.value, Novelty::repeated, step.after, step.used});
        result.back().after.rest = formulas_.repeat_item(move.rest);
      }
      const bool some_left = progress.used[i] < classes[i].count.at_least;
      if (!some_left && classes[i].count.exact) continue;
      step.novelty = some_left ? Novelty::fresh : Novelty::fresh_if_left;
      // A set cannot use up kPlenty values, so counting those would only multiply the states.
      if (!unique_ || classes[i].count.at_least < kPlenty) ++step.after.used[i];
      result.push_back(std::move(step));
    }
  }
  return result;
}

std::vector<ItemMove> ArrayForm::moves(const ArrayProgress& progress) {
  GUIDEWAY_DCHECK(known_satisfiable_ && formulas_.owns(progress.rest) &&
                  progress.size <= max_size_);
  const std::vector<ItemClass> classes = item_classes();
  std::vector<ItemMove> result = steps(progress, classes);
  std::erase_if(result, [&](const ItemMove& move) { return !can_finish(move.after, classes); });
  return result;
}

// The cases that need no search. With a true formula only `minItems` is left to meet, and
// is_satisfiable() has checked that each index below it can be filled. A set also needs enough
// distinct values for that.
bool ArrayForm::is_plainly_live(const ArrayProgress& progress,
                                std::span<const ItemClass> classes) const {
  if (may_end(progress)) return true;
  if (!progress.rest->is_true()) return known_live_.find({progress.rest, progress.size}) != nullptr;
  if (!compares_items_ || !unique_) return true;
  const auto is_plenty = [](const ItemClass& item_class) {
    return item_class.count.at_least == kPlenty;
  };
  return std::ranges::all_of(classes, is_plenty) ||
         (classes.size() == 1 && classes.front().count.at_least >= min_size_);
}

// Where equal items matter, the answer also depends on `used`, which the memo's key leaves out.
void ArrayForm::note_live(const ArrayProgress& progress) {
  if (!compares_items_) known_live_.insert({progress.rest, progress.size}, true);
}

bool ArrayForm::is_plainly_dead(const ArrayProgress& progress) const {
  return progress.rest->is_false() || progress.rest->fewest_members[1] > max_size_ - progress.size;
}

// Loop acceleration: the progress after `move` and then as many like items as can be added without
// deciding any atom of the formula. `facts` are the atoms that such an item fails, each of which
// counts down. If there are none, the items only fill the array up to its least size.
ArrayProgress ArrayForm::accelerate(const ArrayProgress& from, const ItemMove& move,
                                    std::span<const ItemClass> classes) {
  ArrayProgress after = move.after;
  if (move.novelty == Novelty::repeated) return after;
  Shapes& shapes = normal_.shapes();
  Shape* values = move.value;
  std::vector<Assertion> facts;
  std::uint64_t times = kNoLimit;
  for (const Formula* atom : formulas_.atoms_at(after.rest, after.size, after.size)) {
    Assertion fact{atom->assertion.predicate, atom->assertion.holds, true};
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
    times = std::min(times, classes[i].count.at_least - after.used[i]);
    after.used[i] += times;
  }
  for (const Assertion fact : facts) {
    after.rest = formulas_.assume_repeatedly(after.rest, after.size, fact, times);
  }
  after.size += times;
  return after;
}

// A short depth-first search among arrays that are made of long runs of like items, so that
// `minContains: 1000` does not take a thousand steps. An end that it finds is real. It may miss
// one, so a false result decides nothing. All indices from `start` on must be alike.
bool ArrayForm::accelerates_to_end(const ArrayProgress& start, std::span<const ItemClass> classes) {
  constexpr std::uint64_t kFew = 2;
  constexpr std::size_t kMostMoves = 1024;
  if (greatest_count_ <= kFew && start.rest->atoms <= kFew) return false;
  std::vector<std::pair<ArrayProgress, ItemMove>> pending;
  ArrayProgress progress = start;
  for (std::size_t moves = 0; moves < kMostMoves; pending.pop_back()) {
    if (is_plainly_live(progress, classes)) return true;
    for (ItemMove& move :
         is_plainly_dead(progress) ? std::vector<ItemMove>() : steps(progress, classes)) {
      spend(16);
      ++moves;
      if (move.novelty == Novelty::fresh_if_left || is_plainly_dead(move.after)) continue;
      if (is_plainly_live(move.after, classes)) return true;
      if (may_help(progress, move)) pending.emplace_back(progress, std::move(move));
    }
    if (pending.empty()) break;
    progress = accelerate(pending.back().first, pending.back().second, classes);
  }
  return false;
}

std::optional<bool> ArrayForm::may_finish(const ArrayProgress& start,
                                          std::span<const ItemClass> classes) {
  if (is_plainly_live(start, classes)) return true;
  if (is_plainly_dead(start)) return false;
  const Nested nested;
  if (start.size >= uniform_from_ && accelerates_to_end(start, classes)) return true;
  return search(start, classes);
}

// The complete search. Sizes past `size_cap` differ only in the room left below `maxItems`, so they
// are treated as one state. That loses nothing because the search is breadth first, and so meets
// each state with the fewest items and the most room.
std::optional<bool> ArrayForm::search(const ArrayProgress& start,
                                      std::span<const ItemClass> classes) {
  struct Visit {
    ArrayProgress progress;
    std::size_t before;
  };
  const std::uint64_t size_cap = std::max(min_size_, uniform_from_);
  MeteredVector<Visit> visits = {{start, 0}};
  std::set<ArrayProgress, std::less<>, Metered<ArrayProgress>> seen;
  bool uncounted = false;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    for (ItemMove& move : steps(visits[i].progress, classes)) {
      spend(16 + move.after.used.size());
      if (is_plainly_dead(move.after)) continue;
      if (move.novelty == Novelty::fresh_if_left) {
        uncounted = true;
      } else if (is_plainly_live(move.after, classes) ||
                 (move.after.size == uniform_from_ && accelerates_to_end(move.after, classes))) {
        for (; i != 0; i = visits[i].before) note_live(visits[i].progress);
        note_live(start);
        return true;
      } else if (may_help(visits[i].progress, move)) {
        ArrayProgress key = move.after;
        key.size = std::min(key.size, size_cap);
        if (seen.insert(std::move(key)).second) visits.push_back({std::move(move.after), i});
      }
    }
  }
  return uncounted ? std::nullopt : std::optional(false);
}

bool ArrayForm::can_finish(const ArrayProgress& start, std::span<const ItemClass> classes) {
  if (const std::optional<bool> known = may_finish(start, classes)) return *known;
  GUIDEWAY_DCHECK(unique_predicate_ != nullptr);
  normal_.note_uncountable(*unique_predicate_);
  return false;
}

}  // namespace guideway::schema

#include "frontend/schema/normal/array_form.h"

#include <algorithm>
#include <utility>

#include "frontend/schema/normal/counting.h"
#include "support/work.h"

namespace guideway::schema {

using Novelty = ItemMove::Novelty;

ArrayForm::ArrayForm(NormalForm& normal, const Branch& branch)
    : normal_(normal),
      formulas_(normal.workspace().arena, normal.shapes()),
      good_(normal.workspace().arena) {
  std::vector<Assertion> others = branch.others;
  for (const Assertion claim : branch.leaves) {
    const Predicate* leaf = claim.term;
    if (leaf->kind == Predicate::Kind::item_count) {
      min_size_ = std::max(min_size_, leaf->min);
      max_size_ = std::min(max_size_, leaf->max);
    } else if (leaf->kind == Predicate::Kind::items) {
      leaf->min == leaf->max ? single_ranges_.push_back({leaf->min, ranges_.size()})
                             : wide_ranges_.push_back(ranges_.size());
      ranges_.push_back(claim);
      uniform_from_ = std::max(uniform_from_, leaf->max == kNoLimit ? leaf->min : leaf->max + 1);
      if (leaf->min != 0 || leaf->max != kNoLimit) item_terms_.push_back(leaf->value);
    } else if (leaf->kind == Predicate::Kind::unique) {
      unique_ = true;
      unique_term_ = leaf;
    } else {
      others.push_back({leaf});
    }
  }
  std::ranges::sort(single_ranges_);
  greatest_count_ = min_size_;
  for (const Branch::Choice choice : branch.choices) {
    for (std::size_t i = 0; i < choice.term->parts.size(); ++i) {
      if (i != choice.chosen) others.push_back({choice.term->parts[i], false});
    }
  }
  formula_ = others.empty()
                 ? formulas_.constant(true)
                 : formulas_.translate(others, json::Kind::array,
                                       [&](const Predicate& leaf) { return translate(leaf); });
  compares_items_ = (unique_ || formula_->mentions_distinct) && max_size_ > 1;
}

const Formula* ArrayForm::every(std::uint64_t first, std::uint64_t last, const Predicate* term) {
  uniform_from_ = std::max(uniform_from_, last == kNoLimit ? first : last + 1);
  item_terms_.push_back(term);
  return formulas_.failures(first, last, {term});
}

const Formula* ArrayForm::size_at_most(std::uint64_t size) {
  if (size >= max_size_ || size < min_size_) return formulas_.constant(size >= max_size_);
  return every(size, kNoLimit, normal_.shapes().false_term());
}

const Formula* ArrayForm::translate(const Predicate& leaf) {
  if (leaf.kind == Predicate::Kind::items) return every(leaf.min, leaf.max, leaf.value);
  if (leaf.kind == Predicate::Kind::unique) {
    unique_term_ = &leaf;
    return unique_ ? formulas_.constant(true) : formulas_.distinct();
  }
  if (leaf.kind == Predicate::Kind::contains) item_terms_.push_back(leaf.value);
  const auto at_most = [&](std::uint64_t count) {
    if (leaf.kind == Predicate::Kind::item_count) return size_at_most(count);
    if (count >= max_size_) return formulas_.constant(true);
    greatest_count_ = std::max(greatest_count_, count);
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
    if (range.term->min <= index && index <= range.term->max) {
      values = normal_.shapes().refine(values, range.about(range.term->value));
    }
  };
  // In order of appearance, which gives the order of keys inside the values.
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

// While shapes are being decided, the answer may be short of some, and is not kept.
std::vector<ArrayForm::Family> ArrayForm::find_families() {
  Shapes& shapes = normal_.shapes();
  if (!compares_items_) return {{shapes.anything(), {}}};
  if (has_families_) return families_;
  const Nested nested;
  const std::uint64_t assumptions = normal_.assumptions();
  std::vector<Shape*> classes = {shapes.anything()};
  for (const Assertion range : ranges_) {
    if (range.term->min != 0 || range.term->max != kNoLimit) continue;
    classes.front() = shapes.refine(classes.front(), range.about(range.term->value));
  }
  for (const Predicate* term : item_terms_) {
    std::vector<Shape*> finer;
    for (Shape* whole : classes) {
      for (const bool holds : {true, false}) {
        spend();
        Shape* part = shapes.refine(whole, {term, holds});
        if (normal_.is_satisfiable(part)) finer.push_back(part);
      }
    }
    classes = std::move(finer);
  }
  std::vector<Family> families;
  families.reserve(classes.size());
  for (Shape* values : classes) families.push_back({values, normal_.count(values)});
  if (assumptions == normal_.assumptions()) {
    families_ = families;
    has_families_ = true;
  }
  return families;
}

ArrayProgress ArrayForm::start(std::span<const Family> families) const {
  return {formula_, 0, std::vector<std::uint64_t>(compares_items_ ? families.size() : 0)};
}

ArrayProgress ArrayForm::start() { return start(find_families()); }

bool ArrayForm::has_plenty_of_strings() {
  const std::vector<Family> families = find_families();
  if (!unique_ || families.size() != 1) return false;
  const StringSet& strings = normal_.scalars().strings(*families.front().values);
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
    const std::vector<Family> families = find_families();
    if (!can_finish(start(families), families)) return false;
  }
  known_satisfiable_ = true;
  return true;
}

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
  const std::vector<Family> families = find_families();
  return count_walks(start(families), [&](const ArrayProgress& progress, const auto& go_on) {
    for (const ItemMove& move : steps(progress, families)) {
      const std::optional<bool> leads_on = may_finish(move.after, families);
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

// Every way to add an item, whether or not the array can then be finished.
std::vector<ItemMove> ArrayForm::steps(const ArrayProgress& progress,
                                       std::span<const Family> families) {
  std::vector<ItemMove> result;
  const std::uint64_t index = progress.size;
  if (index >= max_size_) return result;
  const bool size_matters = max_size_ != kNoLimit || index < std::max(min_size_, uniform_from_);
  const std::uint64_t size = size_matters || index == 0 ? index + 1 : index;
  for (std::size_t i = 0; i < families.size(); ++i) {
    Shape* values = values_at(index, families[i].values);
    for (const Move& move : normal_.divide(formulas_, progress.rest, index, values, true)) {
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
      const bool some_left = progress.used[i] < families[i].count.at_least;
      if (!some_left && families[i].count.exact) continue;
      step.novelty = some_left ? Novelty::fresh : Novelty::fresh_if_left;
      // A set cannot use up plenty.
      if (!unique_ || families[i].count.at_least < kPlenty) ++step.after.used[i];
      result.push_back(std::move(step));
    }
  }
  return result;
}

std::vector<ItemMove> ArrayForm::moves(const ArrayProgress& progress) {
  const std::vector<Family> families = find_families();
  std::vector<ItemMove> result = steps(progress, families);
  std::erase_if(result, [&](const ItemMove& move) { return !can_finish(move.after, families); });
  return result;
}

}  // namespace guideway::schema

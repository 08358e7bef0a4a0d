#include "frontend/schema/normal/normal_form.h"

#include <algorithm>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/object_form.h"
#include "support/check.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

using Verdict = Shape::Verdict;

template <typename Form>
std::span<Form*> make_forms(NormalForm& normal, const std::vector<Branch>& branches) {
  Arena& arena = normal.workspace().arena;
  const std::span<Form*> forms = arena.array<Form*>(branches.size());
  for (std::size_t i = 0; i < forms.size(); ++i) forms[i] = arena.make<Form>(normal, branches[i]);
  return forms;
}

// Forms may overlap, so their counts cannot be added. The largest is a lower bound.
template <typename Form>
Count count_largest(std::span<Form* const> forms) {
  Count total;
  for (Form* form : forms) {
    if (total.at_least == kPlenty || !form->is_satisfiable()) continue;
    const Count count = form->count();
    total.exact = count.exact && total.at_least == 0;
    total.at_least = std::max(total.at_least, count.at_least);
  }
  return total;
}

template <typename Form>
Count count_union(NormalForm& normal, const Shape& shape, json::Kind kind,
                  std::span<Form* const> forms) {
  const Count largest = count_largest(forms);
  // As a single branch the shape can be counted exactly. But what close_objects closes depends on
  // the branches, so that count would be of other objects if any form is closed by the option.
  const auto is_closed = [](const Form* form) { return form->is_closed_by_option(); };
  if (forms.size() < 2 || largest.at_least == kPlenty || std::ranges::any_of(forms, is_closed))
    return largest;
  const Count whole =
      count_largest<Form>(make_forms<Form>(normal, keep_as_one_branch(normal, shape, kind)));
  return whole.at_least >= largest.at_least ? whole : largest;
}

}  // namespace

void Count::add(Count other) {
  at_least = std::min(at_least + other.at_least, kPlenty);
  exact &= other.exact;
}

void Count::multiply(Count other) {
  const bool overflows = other.at_least != 0 && at_least > kPlenty / other.at_least;
  at_least = overflows ? kPlenty : at_least * other.at_least;
  exact &= other.exact;
}

NormalForm::NormalForm(grammar::Workspace& workspace, const json::Value& document,
                       KeyOrder key_order, bool close_objects)
    : workspace_(workspace),
      key_order_(key_order),
      close_objects_(close_objects),
      shapes_(workspace.arena, workspace.expressions),
      scalars_(workspace, shapes_, document) {}

std::span<ObjectForm* const> NormalForm::objects(Shape& shape) {
  if (shape.objects) return *shape.objects;
  const std::vector<Branch> branches = split_into_branches(*this, shape, json::Kind::object);
  const std::span<ObjectForm*> forms = make_forms<ObjectForm>(*this, branches);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (!forms[i]->may_need_other_keys()) continue;
    // One class of a member's or an item's values may well be empty, as another then has them all.
    const auto divides = [](Assertion assertion) { return assertion.silent || !assertion.holds; };
    if (std::ranges::any_of(shape.assertions(), divides)) break;
    forms[i] = workspace_.arena.make<ObjectForm>(*this, branches[i], has_no_object(*forms[i]));
  }
  return *(shape.objects = forms);
}

// It looks at no array or object inside, so the answer is the same whatever is being decided. The
// form's caches are of no use afterwards.
bool NormalForm::has_no_object(ObjectForm& form) {
  trusts_containers_ = true;
  try {
    const bool has_object = form.is_satisfiable();
    trusts_containers_ = false;
    return !has_object;
  } catch (...) {
    trusts_containers_ = false;
    throw;
  }
}

std::span<ArrayForm* const> NormalForm::arrays(Shape& shape) {
  if (!shape.arrays)
    shape.arrays =
        make_forms<ArrayForm>(*this, split_into_branches(*this, shape, json::Kind::array));
  return *shape.arrays;
}

bool NormalForm::has_container(Shape& shape) {
  const Nested nested;
  return std::ranges::any_of(arrays(shape), &ArrayForm::is_satisfiable) ||
         std::ranges::any_of(objects(shape), &ObjectForm::is_satisfiable);
}

bool NormalForm::decide(Shape& shape) {
  GUIDEWAY_DCHECK(is_deciding() || provisional_.empty());
  if (trusts_containers_) {
    return shape.may_be(json::Kind::array) || shape.may_be(json::Kind::object) ||
           scalars_.count(shape, 1) != 0;
  }
  if (shape.verdict == Verdict::empty) return false;
  if (shape.verdict != Verdict::unknown) {
    ++assumptions_;
    shape.assumed_empty = true;
    return false;
  }
  if (scalars_.count(shape, 1) != 0) {
    shape.verdict = Verdict::satisfiable;
    return true;
  }
  const std::size_t first_provisional = provisional_.size();
  const std::uint64_t assumed_before = assumptions_;
  bool found = false;
  shape.verdict = Verdict::deciding;
  shape.assumed_empty = false;
  ++deciding_;
  try {
    found = has_container(shape);
    if (!found && assumptions_ != assumed_before) provisional_.push_back(&shape);
  } catch (...) {
    --deciding_;
    shape.verdict = Verdict::unknown;
    settle_provisional(first_provisional, Verdict::unknown);
    throw;
  }
  if (found) {
    shape.verdict = Verdict::satisfiable;
    // The assumption was wrong, so what was concluded since must be decided again.
    if (shape.assumed_empty) settle_provisional(first_provisional, Verdict::unknown);
  } else {
    shape.verdict = assumptions_ == assumed_before ? Verdict::empty : Verdict::empty_so_far;
  }
  // The outermost question is answered and no assumption is left that proved wrong, so the shapes
  // that are still provisional are empty in the least fixed point.
  if (--deciding_ == 0) settle_provisional(0, Verdict::empty);
  return found;
}

void NormalForm::settle_provisional(std::size_t first, Verdict verdict) {
  for (Shape* shape : std::span(provisional_).subspan(first)) {
    GUIDEWAY_DCHECK(!shape->is_known_satisfiable());
    shape->verdict = verdict;
  }
  provisional_.resize(first);
}

// A recursive shape is first counted with a lower bound of one standing in for its inner uses, and
// then again with that result standing in. If the count grows, some value of the shape contains
// another, and such nesting can go on without end.
Count NormalForm::count(Shape* shape) {
  if (!is_satisfiable(shape)) return {};
  if (shape->counted) return {shape->count, shape->has_exact_count};
  if (shape->count != 0) {
    ++assumptions_;
    shape->recounted = true;
    return {shape->count};
  }
  const std::uint64_t assumed_before = assumptions_;
  shape->recounted = false;
  shape->count = 1;
  Count total = count_once(*shape);
  if (shape->recounted && total.at_least > 1 && total.at_least < kPlenty) {
    shape->count = total.at_least;
    const Count again = count_once(*shape);
    total = again.at_least > total.at_least ? Count{kPlenty} : again;
  }
  shape->counted = deciding_ == 0 || assumptions_ == assumed_before || total.at_least == kPlenty;
  shape->count = shape->counted ? total.at_least : 0;
  shape->has_exact_count = total.exact;
  return total;
}

// Counts with Shape::count standing in for inner uses of the shape. What was found provisionally
// empty on the way may rest on that bound, and is forgotten.
Count NormalForm::count_once(Shape& shape) {
  const std::size_t first_provisional = provisional_.size();
  const std::uint64_t bound = shape.count;
  Count total;
  ++deciding_;
  const auto leave = [&](std::uint64_t count) {
    --deciding_;
    shape.count = count;
    settle_provisional(first_provisional, Verdict::unknown);
  };
  try {
    const Nested nested;
    spend();
    total = {scalars_.count(shape, kPlenty)};
    if (total.at_least < kPlenty)
      total.add(count_union(*this, shape, json::Kind::object, objects(shape)));
    if (total.at_least < kPlenty)
      total.add(count_union(*this, shape, json::Kind::array, arrays(shape)));
  } catch (...) {
    leave(0);
    throw;
  }
  leave(bound);
  return {std::max<std::uint64_t>(total.at_least, 1), total.exact};
}

void NormalForm::explore(Shape* start) {
  constexpr std::size_t kMostShapes = 4096;
  FlatSet<Shape*> shapes;
  shapes.insert(start);
  const auto reach = [&](Shape* shape) {
    spend();
    if (shapes.size() < kMostShapes) shapes.insert(shape);
  };
  for (std::uint32_t i = 0; i < shapes.size(); ++i) {
    for (ArrayForm* form : arrays(*shapes[i])) {
      if (!form->is_satisfiable()) continue;
      for (const ItemMove& move : form->moves(form->start())) reach(move.value);
      for (Shape* values : form->values_by_index()) reach(values);
    }
    for (ObjectForm* form : objects(*shapes[i])) {
      for (const Slot& slot : form->table().slots) reach(slot.value);
    }
  }
}

// Depth first, since most callers want only one class of some kind.
bool NormalForm::divide(Formulas& formulas, const Formula* formula, std::uint64_t slot,
                        Shape* values, bool is_last, const MoveVisitor& visit) {
  if (formula->is_false() || !is_satisfiable(values)) return false;
  if (!formula->touches(slot, slot)) return visit({values, formula});
  const Nested nested;
  const std::vector<const Predicate*> predicates = formulas.predicates_at(formula, slot);
  const Formula* const none = formulas.constant(false);
  // Each class is yet to be divided by the predicates from this one on.
  for (std::vector<std::pair<Move, std::size_t>> pending = {{{values, formula}, 0}};
       !pending.empty();) {
    const Move move = pending.back().first;
    const std::size_t next = pending.back().second;
    pending.pop_back();
    if (move.rest == none || !is_satisfiable(move.value)) continue;
    if (next == predicates.size()) {
      if (visit(move)) return true;
      continue;
    }
    const auto part = [&](bool holds) -> Move {
      Shape* const value = shapes_.refine(move.value, {predicates[next], holds, true});
      if (value == shapes_.nothing()) return {value, none};
      return {value, formulas.assume(move.rest, slot, {predicates[next], holds}, is_last)};
    };
    const Move passing = part(true);
    const Move failing = part(false);
    if (passing.rest == failing.rest) {
      pending.push_back({{move.value, passing.rest}, next + 1});
    } else {
      pending.insert(pending.end(), {{failing, next + 1}, {passing, next + 1}});
    }
  }
  return false;
}

}  // namespace guideway::schema

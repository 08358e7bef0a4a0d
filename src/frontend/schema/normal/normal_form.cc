#include "frontend/schema/normal/normal_form.h"

#include <algorithm>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/object_form.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

using Verdict = Shape::Verdict;

template <typename Form>
std::span<Form* const> make_forms(NormalForm& normal, const std::vector<Branch>& branches) {
  Arena& arena = normal.workspace().arena;
  const std::span<Form*> forms = arena.array<Form*>(branches.size());
  for (std::size_t i = 0; i < forms.size(); ++i) forms[i] = arena.make<Form>(normal, branches[i]);
  return forms;
}

// Forms may overlap, so only the largest counts for certain.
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
  // What close_objects closes depends on the branches.
  const auto is_closed = [](const Form* form) { return form->is_closed_by_option(); };
  if (forms.size() < 2 || largest.at_least == kPlenty || std::ranges::any_of(forms, is_closed))
    return largest;
  const Count whole =
      count_largest(make_forms<Form>(normal, keep_as_one_branch(normal, shape, kind)));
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

NormalForm::NormalForm(grammar::Workspace& workspace, const json::Value& document, bool any_order,
                       bool close_objects)
    : workspace_(workspace),
      any_order_(any_order),
      close_objects_(close_objects),
      shapes_(workspace.arena, workspace.expressions),
      scalars_(workspace, shapes_, document) {}

std::span<ObjectForm* const> NormalForm::objects(Shape& shape) {
  if (!shape.objects)
    shape.objects =
        make_forms<ObjectForm>(*this, split_into_branches(*this, shape, json::Kind::object));
  return *shape.objects;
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
  const std::size_t first_guess = guesses_.size();
  const std::uint64_t assumed_before = assumptions_;
  bool found = false;
  shape.verdict = Verdict::deciding;
  shape.assumed_empty = false;
  ++deciding_;
  try {
    found = has_container(shape);
    if (!found && assumptions_ != assumed_before) guesses_.push_back(&shape);
  } catch (...) {
    --deciding_;
    shape.verdict = Verdict::unknown;
    settle_guesses(first_guess, Verdict::unknown);
    throw;
  }
  if (found) {
    shape.verdict = Verdict::satisfiable;
    if (shape.assumed_empty) settle_guesses(first_guess, Verdict::unknown);
  } else {
    shape.verdict = assumptions_ == assumed_before ? Verdict::empty : Verdict::empty_so_far;
  }
  if (--deciding_ == 0) settle_guesses(0, Verdict::empty);
  return found;
}

void NormalForm::settle_guesses(std::size_t first, Verdict verdict) {
  for (Shape* shape : std::span(guesses_).subspan(first)) shape->verdict = verdict;
  guesses_.resize(first);
}

Count NormalForm::count(Shape* shape) {
  if (!is_satisfiable(shape)) return {};
  if (shape->counting) return {1, false};
  Count total{scalars_.count(*shape, kPlenty)};
  const Nested nested;
  spend();
  shape->counting = true;
  try {
    if (total.at_least < kPlenty)
      total.add(count_union(*this, *shape, json::Kind::object, objects(*shape)));
    if (total.at_least < kPlenty)
      total.add(count_union(*this, *shape, json::Kind::array, arrays(*shape)));
  } catch (...) {
    shape->counting = false;
    throw;
  }
  shape->counting = false;
  return {std::max<std::uint64_t>(total.at_least, 1), total.exact};
}

std::vector<Move> NormalForm::divide(Formulas& formulas, const Formula* formula, std::uint64_t slot,
                                     Shape* values, bool is_last) {
  if (formula->is_false() || !is_satisfiable(values)) return {};
  std::vector<Move> moves = {{values, formula}};
  if (!formula->touches(slot, slot)) return moves;
  const Nested nested;
  for (const Term* term : formulas.terms_at(formula, slot)) {
    std::vector<Move> finer;
    for (const Move& move : moves) {
      const auto rest_if = [&](bool holds) {
        return formulas.learn(move.rest, slot, {term, holds}, is_last);
      };
      Shape* const passing = shapes_.refine(move.value, {term, true, true});
      Shape* const failing = shapes_.refine(move.value, {term, false, true});
      const Formula* const none = formulas.constant(false);
      const Formula* const if_holds = passing == shapes_.nothing() ? none : rest_if(true);
      const Formula* const if_fails = failing == shapes_.nothing() ? none : rest_if(false);
      if (if_holds == if_fails) {
        if (if_holds != none) finer.push_back({move.value, if_holds});
        continue;
      }
      if (if_holds != none && is_satisfiable(passing)) finer.push_back({passing, if_holds});
      if (if_fails != none && is_satisfiable(failing)) finer.push_back({failing, if_fails});
    }
    moves = std::move(finer);
  }
  return moves;
}

}  // namespace guideway::schema

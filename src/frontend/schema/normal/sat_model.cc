#include "frontend/schema/normal/sat_model.h"

#include <algorithm>

#include "support/check.h"
#include "support/work.h"

namespace guideway::schema {

SatModel::SatModel(NormalForm& normal, const ObjectTable& table)
    : normal_(normal), values_(normal.workspace().arena.array<Shape*>(table.slots.size())) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (table.slots[i].required) values_[i] = table.slots[i].value;
  }
}

void SatModel::fill(std::uint64_t slot, Shape* values) {
  GUIDEWAY_DCHECK(values == nullptr || values->is_known_satisfiable());
  if (values_[slot] == values) return;
  values_[slot] = values;
  ++version_;
}

bool SatModel::satisfies(const Formula& formula) {
  GUIDEWAY_DCHECK(!formula.mentions_size);
  return holds(formula) && is_real_;
}

bool SatModel::holds(const Formula& formula) {
  if (formula.model_version == version_) return formula.holds_in_model;
  const Nested nested;
  spend();
  bool result = true;
  if (formula.kind == Formula::Kind::failures) {
    Shape*& values = values_[formula.first_slot];
    result = values == nullptr || holds(formula.assertion, values);
  } else {
    const auto holding =
        std::ranges::count_if(formula.parts, [&](const Formula* part) { return holds(*part); });
    result = formula.holds_with(static_cast<std::size_t>(holding));
  }
  formula.model_version = version_;
  return formula.holds_in_model = result;
}

bool SatModel::holds(Assertion assertion, Shape*& values) {
  assertion.silent = true;
  Shape* meeting = normal_.shapes().refine(values, assertion);
  const bool result = normal_.is_satisfiable(meeting);
  Shape* narrowed = result ? meeting : normal_.shapes().refine(values, !assertion);
  is_real_ &= normal_.is_satisfiable(narrowed);
  values = narrowed;
  return result;
}

std::uint64_t SatModel::failing_slot(const Formula& formula) {
  const Formula* part = &formula;
  while (!part->parts.empty()) {
    // Descend into a part that has the same wrong value as the whole. A negation has no such part,
    // and a `one` may have none; any part will do then.
    const bool wrong = holds(*part);
    const auto agrees = [&](const Formula* inner) { return holds(*inner) == wrong; };
    const auto found = std::ranges::find_if(part->parts, agrees);
    part = found != part->parts.end() ? *found : part->parts.front();
  }
  return part->first_slot;
}

}  // namespace guideway::schema

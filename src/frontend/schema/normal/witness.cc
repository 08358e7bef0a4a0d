#include "frontend/schema/normal/witness.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::schema {

Witness::Witness(NormalForm& normal, const ObjectTable& table)
    : normal_(normal), values_(normal.workspace().arena.array<Shape*>(table.slots.size())) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (table.slots[i].required) values_[i] = table.slots[i].value;
  }
}

void Witness::fill(std::uint64_t slot, Shape* values) {
  if (values_[slot] == values) return;
  values_[slot] = values;
  ++version_;
}

bool Witness::satisfies(const Formula& formula) { return holds(formula) && is_real_; }

bool Witness::holds(const Formula& formula) {
  if (formula.witnessed == version_) return formula.holds_for_witness;
  const Nested nested;
  spend();
  bool result = true;
  if (formula.kind == Formula::Kind::failures) {
    Shape*& values = values_[formula.first_slot];
    result = values == nullptr || holds(formula.claim, values);
  } else {
    const auto holding =
        std::ranges::count_if(formula.parts, [&](const Formula* part) { return holds(*part); });
    result = formula.holds_with(static_cast<std::size_t>(holding));
  }
  formula.witnessed = version_;
  return formula.holds_for_witness = result;
}

bool Witness::holds(Assertion claim, Shape*& values) {
  claim.silent = true;
  Shape* meeting = normal_.shapes().refine(values, claim);
  const bool result = normal_.is_satisfiable(meeting);
  Shape* narrowed = result ? meeting : normal_.shapes().refine(values, !claim);
  is_real_ &= normal_.is_satisfiable(narrowed);
  values = narrowed;
  return result;
}

std::uint64_t Witness::culprit(const Formula& formula) {
  const Formula* part = &formula;
  while (!part->parts.empty()) {
    // Some part agrees with the whole, but in a negation or a `one`.
    const bool wrong = holds(*part);
    const auto agrees = [&](const Formula* inner) { return holds(*inner) == wrong; };
    const auto found = std::ranges::find_if(part->parts, agrees);
    part = found != part->parts.end() ? *found : part->parts.front();
  }
  return part->first_slot;
}

}  // namespace guideway::schema

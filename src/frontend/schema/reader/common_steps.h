#pragma once

#include <span>
#include <vector>

#include "frontend/schema/predicate.h"

namespace guideway::schema::reader {

// A number predicate with a multipleOf, whose value is its *step*.
struct StepPredicate {
  Predicate* predicate;
  const json::Value* step;
  const number::Set* bounds;  // The predicate's numbers but for the step.
};

// Steps that may apply to one value need a common multiple that fits 64 bits. Returns the steps to
// leave out so that all the others have one.
std::vector<StepPredicate> find_excess_steps(const Predicate& root,
                                             std::span<const StepPredicate> steps);

}  // namespace guideway::schema::reader

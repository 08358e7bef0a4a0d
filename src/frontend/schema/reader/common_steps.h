#pragma once

#include <span>
#include <vector>

#include "frontend/schema/predicate.h"

namespace guideway::schema::reader {

// A number term with a multipleOf.
struct StepTerm {
  Predicate* term;
  const json::Value* step;
  const number::Set* bounds;  // The term's numbers but for the step.
};

// Steps that may apply to one value need a common multiple that fits 64 bits. Returns the steps to
// leave out so that all the others have one.
std::vector<StepTerm> find_excess_steps(const Predicate& root, std::span<const StepTerm> steps);

}  // namespace guideway::schema::reader

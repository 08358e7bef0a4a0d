#pragma once

#include <vector>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// One alternative for a shape's arrays or objects: the conjunction of all three lists.
struct Branch {
  // Option `chosen` of a `one` predicate holds here, so the others must not.
  struct Choice {
    const Predicate* one;
    std::size_t chosen;
  };

  std::vector<Assertion> leaves;  // Those without parts that hold, in order of appearance.
  std::vector<Assertion> others;  // Negations and unsplit alternatives, for a Formula.
  std::vector<Choice> choices;
};

// Splits a shape's values of one kind at the alternatives that its author wrote, since each has its
// own order of keys. The branches may overlap, and together hold exactly those values. Products of
// alternatives are split only while they are small, and the rest is left to the formula.
std::vector<Branch> split_into_branches(NormalForm& normal, const Shape& shape, json::Kind kind);

// The same values as one branch at most, which leaves the order of keys open.
std::vector<Branch> keep_as_one_branch(NormalForm& normal, const Shape& shape, json::Kind kind);

}  // namespace guideway::schema

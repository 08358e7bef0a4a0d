#pragma once

#include <span>
#include <vector>

#include "frontend/schema/reader/approximations.h"
#include "frontend/schema/reader/predicate_factory.h"
#include "frontend/schema/reader/subschema.h"

namespace guideway::schema::reader {

// Expresses unevaluatedProperties and unevaluatedItems in the other kinds of predicate.
//
// A key is *evaluated* if `owner`, or a schema that it applies to the same value and that holds,
// has a keyword about that key. So for each key there is a condition under which it is evaluated,
// and the result says: either that condition holds, or the member satisfies `value`. Items are
// alike.
//
// Each result is exact for the values that satisfy the rest of `owner`, which rank_applications()
// must have ranked.
class Unevaluated {
 public:
  Unevaluated(PredicateFactory& factory, regular::Store& expressions,
              Approximations& approximations)
      : factory_(factory), expressions_(expressions), approximations_(approximations) {}

  const Predicate* properties(const Subschema& owner, const Predicate* value,
                              const json::Value* source);
  const Predicate* items(const Subschema& owner, const Predicate* value, const json::Value* source);

 private:
  // What the subschema evaluates counts when the condition holds.
  struct Evaluator {
    const Subschema* subschema;
    const Predicate* condition;
  };
  struct Evaluators {
    std::vector<Evaluator> partial;
    const Predicate* complete;  // When some schema evaluates every key, or every item.
  };
  // Keys that are evaluated under the same conditions.
  struct Region {
    const regular::Expr* keys;
    const Predicate* evaluated;
  };

  Evaluators gather(const Subschema& owner, json::Kind container);
  std::vector<Region> regions(std::span<const Evaluator> evaluators);
  std::span<const std::string_view> add_declared(std::span<const Evaluator> evaluators,
                                                 const Predicate* value,
                                                 std::vector<const Predicate*>& parts);
  const Predicate* items_from(std::uint64_t first, const Predicate* value,
                              std::span<const Evaluator> containing);

  PredicateFactory& factory_;
  regular::Store& expressions_;
  Approximations& approximations_;
  const json::Value* source_ = nullptr;
};

}  // namespace guideway::schema::reader

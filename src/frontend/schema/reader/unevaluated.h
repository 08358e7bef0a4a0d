#pragma once

#include <span>
#include <vector>

#include "frontend/schema/reader/approximations.h"
#include "frontend/schema/reader/subschema.h"
#include "frontend/schema/reader/terms.h"

namespace guideway::schema::reader {

// Says what unevaluatedProperties and unevaluatedItems say in the other terms. Each result is exact
// for the values that satisfy the rest of `owner`, which must be ranked.
class Unevaluated {
 public:
  Unevaluated(Terms& terms, regular::Store& expressions, Approximations& approximations)
      : terms_(terms), expressions_(expressions), approximations_(approximations) {}

  const Term* properties(const Subschema& owner, const Term* value, const json::Value* source);
  const Term* items(const Subschema& owner, const Term* value, const json::Value* source);

 private:
  // What the subschema evaluates counts when the condition holds.
  struct Evaluator {
    const Subschema* subschema;
    const Term* condition;
  };
  struct Evaluators {
    std::vector<Evaluator> partial;
    const Term* complete;  // When some schema evaluates every key, or every item.
  };
  // Keys that are evaluated under the same conditions.
  struct Region {
    const regular::Expr* keys;
    const Term* evaluated;
  };

  Evaluators gather(const Subschema& owner, json::Kind container);
  std::vector<Region> regions(std::span<const Evaluator> evaluators);
  std::span<const std::string_view> add_declared(std::span<const Evaluator> evaluators,
                                                 const Term* value,
                                                 std::vector<const Term*>& parts);
  const Term* items_from(std::uint64_t first, const Term* value,
                         std::span<const Evaluator> containing);

  Terms& terms_;
  regular::Store& expressions_;
  Approximations& approximations_;
  const json::Value* source_ = nullptr;
};

}  // namespace guideway::schema::reader

#pragma once

#include <array>
#include <unordered_map>

#include "frontend/schema/predicate.h"
#include "frontend/schema/reader/approximations.h"
#include "regular/store.h"

namespace guideway::schema::reader {

// The strings that satisfy a predicate, as one language.
class StringLanguages {
 public:
  StringLanguages(regular::Store& expressions, Approximations& approximations)
      : expressions_(expressions), approximations_(approximations) {}

  // If the result will be negated, `negated` says so, and approximations are replaced by their
  // duals.
  const regular::Expr* of(const Predicate* predicate, bool negated);

 private:
  const regular::Expr* compute(const Predicate* predicate, bool negated);
  const regular::Expr* exactly_one(const Predicate* predicate, bool negated);

  regular::Store& expressions_;
  Approximations& approximations_;
  std::array<std::unordered_map<const Predicate*, const regular::Expr*>, 2> known_;
};

}  // namespace guideway::schema::reader

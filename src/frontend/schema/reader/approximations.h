#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/schema/reader/predicate_factory.h"
#include "regular/store.h"

namespace guideway::schema::reader {

// Keeps inexact predicates on the safe side, wherever they are used.
//
// Some predicates only approximate their keyword, and must err in one direction. A format's
// language errs to fewer strings, so that every output is valid. What a lenient read leaves out
// errs to more values, so that no valid output is lost. A negation would reverse the error, so each
// such predicate has a *dual* that errs the other way, and that takes its place under an odd number
// of negations.
class Approximations {
 public:
  Approximations(PredicateFactory& factory, regular::Store& expressions)
      : factory_(factory), expressions_(expressions) {}

  // For a keyword that is left out: true, with a dual that is false.
  const Predicate* unknown();

  // Gives a predicate a dual that is the same but for its language.
  void add(const Predicate* predicate, const regular::Expr* negated_language);

  // The same for a `string` predicate whose language is the format's, intersected with `exact`.
  void add_format(const Predicate* predicate, const regular::Expr* exact, std::string_view name);

  // The predicate's dual, or else the predicate.
  const Predicate* when_negated(const Predicate* predicate);

  // Rewrites the finished predicates in place, so that duals stand wherever they are negated. Call
  // it once, last.
  void apply_polarity();

 private:
  struct Format {
    const Predicate* predicate;
    const regular::Expr* exact;
    std::string_view name;
  };

  // Most schemas negate nothing, so the duals of formats are made late.
  void add_duals_of_formats();

  PredicateFactory& factory_;
  regular::Store& expressions_;
  const Predicate* unknown_ = nullptr;
  std::vector<Format> formats_;
  std::unordered_map<const Predicate*, const Predicate*> duals_;
};

}  // namespace guideway::schema::reader

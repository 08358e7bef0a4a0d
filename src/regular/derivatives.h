#pragma once

#include <vector>

#include "regular/builder.h"
#include "regular/expr.h"
#include "regular/lookaround.h"

namespace guideway::regular {

// Takes the derivatives of an expression by all characters at once. Its owner serialises the calls.
class Derivatives {
 public:
  Derivatives(Arena& arena, Builder& build)
      : arena_(arena), build_(build), lookaround_(arena, build, *this) {}

  // As Store::transitions(), except that a target may be an empty language other than nothing().
  Transitions of(const Expr* expr) {
    if (expr->derivatives == nullptr) expr->derivatives = compute(expr);
    return *expr->derivatives;
  }

  const Expr* by(const Expr* expr, char32_t c);

  Lookaround& lookaround() { return lookaround_; }

 private:
  // Transitions whose sets may overlap.
  using Moves = std::vector<Transition>;

  const Transitions* compute(const Expr* expr);
  void add_moves_of_quote(const Expr* expr, Moves& moves);
  void add_moves(Exprs options, Moves& moves);
  void add_moves_into(const Expr* part, const Expr* rest, Moves& moves);
  template <typename Join>
  void make_disjoint(Moves& moves, Join&& join);
  void merge_equal_targets(Moves& moves);

  Arena& arena_;
  Builder& build_;
  Lookaround lookaround_;
};

}  // namespace guideway::regular

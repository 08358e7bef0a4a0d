#pragma once

#include <vector>

#include "regular/builder.h"
#include "regular/expr.h"
#include "regular/memo.h"

namespace guideway::regular {

class Derivatives;

// Derivatives of expressions that look at the text around them. Whether such an expression matches
// "" is a condition on the remaining text, and that condition is carried along as a lookahead. A
// lookbehind is kept up to date instead: each character read is taken off the front of its
// language.
class Lookaround {
 public:
  Lookaround(Arena& arena, Builder& build, Derivatives& derivatives)
      : build_(build),
        derivatives_(derivatives),
        derived_(arena),
        shifted_(arena),
        conditions_(arena),
        closed_(arena) {}

  // The derivatives of an outermost expression, on disjoint sets.
  std::vector<Transition> moves(const Expr* expr);

  // An equal of `expr` for a place that reaches to the end of the text. There, a lookahead is a
  // plain intersection with what follows it.
  const Expr* at_end(const Expr* expr);

  // An equal of `gap` then `expr` for the start of the text, without leading anchors. The gap is
  // empty_string() or anything().
  const Expr* at_start(const Expr* gap, const Expr* expr);

 private:
  std::vector<const CharSet*> sets_that_matter(const Expr* expr);
  const Expr* derive(const Expr* expr, char32_t c);
  const Expr* derive_sequence(const Expr* expr, char32_t c);
  const Expr* derive_repeat(const Expr* expr, char32_t c);
  const Expr* guarded(const Expr* condition, const Expr* options, const Expr* rest);
  const Expr* shift(const Expr* expr, char32_t c);
  const Expr* condition_to_skip(const Expr* expr);
  const Expr* part_at_end(const Expr* part, const Expr* rest);
  const Expr* spread_intersection(const Expr* expr);

  Builder& build_;
  Derivatives& derivatives_;
  Memo<const Expr*> derived_;
  Memo<const Expr*> shifted_;
  Memo<const Expr*> conditions_;
  Memo<const Expr*> closed_;
};

}  // namespace guideway::regular

#pragma once

#include <utility>
#include <vector>

#include "regular/builder.h"
#include "regular/expr.h"
#include "support/memo.h"

namespace guideway::regular {

class Derivatives;

// Derivatives of expressions that look at the text around them. Its owner serialises the calls.
//
// A derivative skips any first parts that match "". With a lookahead, whether they do depends on
// the text still to come. So the derivative skips them anyway, and keeps what that text must be as
// a new lookahead at its front: by `a`, (?=ab)a. becomes (?=b). in effect.
//
// A lookbehind needs the text already read, which is not kept. It is brought up to date instead:
// each character read is taken off the front of its language, wherever in the expression it stands.
class Lookaround {
 public:
  Lookaround(Arena& arena, Builder& build, Derivatives& derivatives)
      : arena_(arena), build_(build), derivatives_(derivatives) {}

  // The derivatives of an outermost expression, on disjoint sets.
  std::vector<Transition> moves(const Expr* expr);

  // An expression that means the same as `expr` wherever its match must end at the end of the
  // text. There, a lookahead is a plain intersection with what follows it.
  const Expr* at_end(const Expr* expr);

  // An expression that means the same as `gap` then `expr` at the start of the text, and has no
  // leading anchors. The gap is empty_string() or anything().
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

  Arena& arena_;
  Builder& build_;
  Derivatives& derivatives_;
  // The results of derive(), shift(), condition_to_skip() and at_end().
  Memo<std::pair<const Expr*, char32_t>, const Expr*> derived_{arena_};
  Memo<std::pair<const Expr*, char32_t>, const Expr*> shifted_{arena_};
  Memo<const Expr*, const Expr*> conditions_{arena_};
  Memo<const Expr*, const Expr*> at_end_{arena_};
};

}  // namespace guideway::regular

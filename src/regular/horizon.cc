#include "regular/horizon.h"

#include <algorithm>
#include <vector>

#include "support/work.h"

namespace guideway::regular {

const Expr* Horizon::known(const Expr* expr, std::uint32_t horizon) const {
  if (expr->facts.reach <= horizon) return expr;
  const Expr* const* result = results_.find(expr, horizon);
  return result != nullptr ? *result : nullptr;
}

const Expr* Horizon::apply(const Expr* expr, std::uint32_t horizon) {
  if (expr->facts.reach <= horizon) return expr;
  return results_.get(expr, horizon, [&] {
    const Nested nested;
    const auto apply_to_operand = [&](const Expr* operand) { return apply(operand, horizon); };
    if (expr->kind == Kind::either) return build_.map_operands(expr, apply_to_operand);
    if (expr->facts.looks_around()) return expr;
    if (expr->kind == Kind::repeat) return apply_to_repeat(expr, horizon);
    if (expr->kind == Kind::both) return apply_to_length_limit(expr, horizon);
    if (expr->kind != Kind::sequence) return expr;
    return build_.map_parts(
        expr, [&](const Expr* rest) { return rest->facts.reach > horizon; }, apply_to_operand);
  });
}

const Expr* Horizon::apply_to_repeat(const Expr* expr, std::uint32_t horizon) {
  // The fewest rounds that are sure to end past the horizon.
  const std::uint32_t out_of_sight = horizon / std::max(expr->head->facts.lengths.min, 1U) + 1;
  Interval count = expr->count;
  if (count.max >= out_of_sight) count = {std::min(count.min, out_of_sight), kUnbounded};
  return build_.repeat(apply(expr->head, horizon), count);
}

const Expr* Horizon::apply_to_length_limit(const Expr* expr, std::uint32_t horizon) {
  // An intersection has at most one length limit, and has it last.
  const Expr* limit = expr->operands->back();
  if (!limits_only_length(limit)) return expr;
  const Expr* content = build_.both(expr->operands->first(expr->operands->size() - 1));
  const Interval lengths = limit->facts.lengths;
  if (limit->facts.finite()) {
    // A completion that is too long can be shortened in small steps, one of which lands in range.
    const std::uint32_t needed = std::max(horizon, lengths.min);
    if (lengths.max <= needed || lengths.max - needed < slack(content)) return expr;
  }
  if (lengths.min == 0) return apply(content, horizon);
  if (!content->facts.open_ended) {
    return build_.both(content, build_.of_length({lengths.min, kUnbounded}));
  }
  return build_.both(apply(content, horizon),
                     build_.of_length({std::min(lengths.min, horizon + 1), kUnbounded}));
}

// A path through more states than there are has a loop to cut out.
std::uint32_t Horizon::slack(const Expr* expr) {
  if (expr->facts.slack != kUnbounded) return expr->facts.slack;
  return slacks_.get(expr, 0, [&] {
    const std::size_t states = explorer_.few_states(expr).size();
    return states > 0 ? static_cast<std::uint32_t>(states) : kUnbounded;
  });
}

}  // namespace guideway::regular

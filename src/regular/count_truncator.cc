#include "regular/count_truncator.h"

#include <algorithm>
#include <vector>

#include "support/work.h"

namespace guideway::regular {

const Expr* CountTruncator::find(const Expr* expr, std::uint32_t max_length) const {
  if (expr->facts.counted_length <= max_length) return expr;
  const Expr* const* result = results_.find({expr, max_length});
  return result != nullptr ? *result : nullptr;
}

const Expr* CountTruncator::apply(const Expr* expr, std::uint32_t max_length) {
  if (expr->facts.counted_length <= max_length) return expr;
  return results_.get({expr, max_length}, [&] {
    const Nested nested;
    const auto apply_to_operand = [&](const Expr* operand) { return apply(operand, max_length); };
    if (expr->kind == Kind::either) return build_.map_operands(expr, apply_to_operand);
    if (expr->facts.looks_around()) return expr;
    if (expr->kind == Kind::repeat) return apply_to_repeat(expr, max_length);
    if (expr->kind == Kind::both) return apply_to_length_limit(expr, max_length);
    if (expr->kind != Kind::sequence) return expr;
    return build_.map_parts(
        expr, [&](const Expr* rest) { return rest->facts.counted_length > max_length; },
        apply_to_operand);
  });
}

const Expr* CountTruncator::apply_to_repeat(const Expr* expr, std::uint32_t max_length) {
  // The fewest rounds that are sure to take more than max_length characters.
  const std::uint32_t too_many = max_length / std::max(expr->head->facts.lengths.min, 1U) + 1;
  Interval count = expr->count;
  if (count.max >= too_many) count = {std::min(count.min, too_many), kUnbounded};
  return build_.repeat(apply(expr->head, max_length), count);
}

const Expr* CountTruncator::apply_to_length_limit(const Expr* expr, std::uint32_t max_length) {
  // An intersection has at most one length limit, and has it last.
  const Expr* limit = expr->operands->back();
  if (!limits_only_length(limit)) return expr;
  const Expr* content = build_.both(expr->operands->first(expr->operands->size() - 1));
  const Interval lengths = limit->facts.lengths;
  if (limit->facts.finite()) {
    // The upper limit can go if it refuses no short prefix. A completion that is too long can be
    // shortened in steps of the pumping length, and with this much room one of them lands in range.
    const std::uint32_t needed = std::max(max_length, lengths.min);
    if (lengths.max <= needed || lengths.max - needed < pumping_length(content)) return expr;
  }
  if (lengths.min == 0) return apply(content, max_length);
  // The lower limit can be lowered only if every prefix can grow long enough to meet the real one.
  if (!content->facts.open_ended) {
    return build_.both(content, build_.of_length({lengths.min, kUnbounded}));
  }
  return build_.both(apply(content, max_length),
                     build_.of_length({std::min(lengths.min, max_length + 1), kUnbounded}));
}

const Expr* CountTruncator::shift_far_counts(const Expr* expr, std::int64_t change) {
  const auto has_one = [](const Expr* part) { return part->facts.far_count != kUnbounded; };
  if (!has_one(expr)) return expr;
  const Nested nested;
  if (expr->kind == Kind::repeat) {
    return build_.repeat(expr->head,
                         {expr->count.min, static_cast<std::uint32_t>(expr->count.max + change)});
  }
  const auto shift = [&](const Expr* part) { return shift_far_counts(part, change); };
  return expr->kind == Kind::sequence ? build_.map_parts(expr, has_one, shift)
                                      : build_.map_operands(expr, shift);
}

// A path through more states than there are has a loop to cut out.
std::uint32_t CountTruncator::pumping_length(const Expr* expr) {
  if (expr->facts.pumping_length != kUnbounded) return expr->facts.pumping_length;
  return pumping_lengths_.get(expr, [&] {
    const std::size_t states = explorer_.few_states(expr).size();
    return states > 0 ? static_cast<std::uint32_t>(states) : kUnbounded;
  });
}

}  // namespace guideway::regular

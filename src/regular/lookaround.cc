#include "regular/lookaround.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "regular/derivatives.h"
#include "support/work.h"

namespace guideway::regular {

std::vector<Transition> Lookaround::moves(const Expr* expr) {
  std::vector<Transition> moves;
  for (const CharSets::Minterm& minterm : build_.char_sets().partition(sets_that_matter(expr))) {
    moves.push_back({minterm.chars, at_end(derive(expr, minterm.chars->ranges[0].first))});
  }
  return moves;
}

// The sets that the next character is tested against: at the front, and in every lookbehind.
std::vector<const CharSet*> Lookaround::sets_that_matter(const Expr* expr) {
  std::vector<const CharSet*> sets{build_.any_char()->chars};
  std::vector<std::pair<const Expr*, bool>> pending;
  std::array<std::unordered_set<const Expr*>, 2> seen;
  const auto visit = [&](const Expr* inner, bool at_front) {
    spend();
    if ((at_front || inner->facts.lookbehind > 0) && seen[at_front ? 1 : 0].insert(inner).second) {
      pending.emplace_back(inner, at_front);
    }
  };
  visit(expr, true);
  while (!pending.empty()) {
    const auto [next, at_front] = pending.back();
    pending.pop_back();
    if (!next->facts.looks_around()) {
      for (const Transition& move : derivatives_.of(next)) sets.push_back(move.chars);
    } else if (next->kind == Kind::sequence) {
      visit(next->head, at_front);
      visit(next->tail, at_front && next->head->facts.lengths.min == 0);
    } else if (next->kind == Kind::either || next->kind == Kind::both) {
      for (const Expr* operand : *next->operands) visit(operand, at_front);
    } else {
      visit(next->head, at_front || next->kind == Kind::preceded_by);
    }
  }
  std::ranges::sort(sets, {}, &CharSet::hash);
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
  return sets;
}

const Expr* Lookaround::derive(const Expr* expr, char32_t c) {
  if (!expr->facts.looks_around()) return derivatives_.by(expr, c);
  if (expr->facts.lengths.max == 0) return build_.nothing();
  return derived_.get({expr, c}, [&] {
    const Nested nested;
    if (expr->kind == Kind::sequence) return derive_sequence(expr, c);
    if (expr->kind == Kind::repeat) return derive_repeat(expr, c);
    return build_.map_operands(expr, [&](const Expr* operand) { return derive(operand, c); });
  });
}

const Expr* Lookaround::derive_sequence(const Expr* expr, char32_t c) {
  std::vector<const Expr*> options;
  // What the text after `c` must be for all the parts so far to be skipped.
  const Expr* condition = build_.anything();
  while (expr != build_.empty_string() && condition != build_.nothing()) {
    const Expr* part = first_part(expr);
    expr = build_.later_parts(expr);
    const Expr* derived = derive(part, c);
    if (derived != build_.nothing()) options.push_back(guarded(condition, derived, shift(expr, c)));
    condition = build_.both(condition, derive(condition_to_skip(part), c));
  }
  return build_.either(options);
}

const Expr* Lookaround::derive_repeat(const Expr* expr, char32_t c) {
  const Expr* derived = derive(expr->head, c);
  const Expr* body = shift(expr->head, c);
  const std::uint32_t min = expr->count.min - (expr->count.min > 0 ? 1 : 0);
  const std::uint32_t max = expr->count.max - (expr->count.max != kUnbounded ? 1 : 0);
  const Expr* plain = guarded(build_.anything(), derived, build_.repeat(body, {min, max}));
  if (min == 0) return plain;
  // If the body can match "" here, it can do so for as many rounds as are owed.
  const Expr* condition = derive(condition_to_skip(expr->head), c);
  return build_.either(plain, guarded(condition, derived, build_.repeat(body, {0, max})));
}

// followed_by(condition), then an option, then `rest`. Written out for each option, so that
// conditions merge instead of nesting ever deeper.
const Expr* Lookaround::guarded(const Expr* condition, const Expr* options, const Expr* rest) {
  const Expr* guard = build_.lookaround(Kind::followed_by, at_end(condition));
  std::vector<const Expr*> spread;
  for (const Expr* option : operands_of(Kind::either, options)) {
    spread.push_back(build_.sequence(guard, build_.sequence(option, rest)));
  }
  return build_.either(spread);
}

// The same expression, for a text that has lost its first character `c`.
const Expr* Lookaround::shift(const Expr* expr, char32_t c) {
  if (expr->facts.lookbehind == 0) return expr;
  return shifted_.get({expr, c}, [&] {
    const Nested nested;
    const auto shift_operand = [&](const Expr* operand) { return shift(operand, c); };
    if (expr->kind == Kind::preceded_by) {
      return build_.lookaround(Kind::preceded_by, derive(expr->head, c));
    }
    if (expr->kind != Kind::sequence) return build_.map_operands(expr, shift_operand);
    return build_.map_parts(
        expr, [](const Expr* rest) { return rest->facts.lookbehind > 0; }, shift_operand);
  });
}

// The texts at whose start the expression matches "".
const Expr* Lookaround::condition_to_skip(const Expr* expr) {
  if (expr->facts.skippable) return build_.anything();
  if (!expr->facts.looks_around() || expr->facts.lengths.min > 0) return build_.nothing();
  if (expr->kind == Kind::followed_by) return expr->head;
  return conditions_.get(expr, [&] {
    const Nested nested;
    if (expr->kind == Kind::repeat || expr->kind == Kind::preceded_by) {
      return condition_to_skip(expr->head);
    }
    if (expr->kind != Kind::sequence) {
      return build_.map_operands(expr, [&](const Expr* inner) { return condition_to_skip(inner); });
    }
    std::vector<const Expr*> conditions;
    for (const Expr* rest = expr; !rest->facts.skippable; rest = build_.later_parts(rest)) {
      conditions.push_back(condition_to_skip(first_part(rest)));
    }
    return build_.both(conditions);
  });
}

const Expr* Lookaround::at_end(const Expr* expr) {
  if (!expr->facts.looks_ahead) return expr;
  return at_end_.get(expr, [&] {
    const Nested nested;
    if (expr->kind == Kind::either || expr->kind == Kind::both || expr->kind == Kind::complement) {
      return spread_intersection(
          build_.map_operands(expr, [&](const Expr* operand) { return at_end(operand); }));
    }
    std::vector<const Expr*> parts;
    const Expr* rest = expr;
    for (; rest->facts.looks_ahead; rest = build_.later_parts(rest)) {
      parts.push_back(first_part(rest));
    }
    for (std::size_t i = parts.size(); i-- > 0;) rest = part_at_end(parts[i], rest);
    return rest;
  });
}

// at_end() of a sequence whose `rest` has been through it already.
const Expr* Lookaround::part_at_end(const Expr* part, const Expr* rest) {
  if (part->kind == Kind::followed_by) {
    return spread_intersection(build_.both(at_end(part->head), rest));
  }
  const bool is_last = rest == build_.empty_string() || rest == build_.anything();
  if (is_last && part->facts.looks_ahead) {
    const auto close = [&](const Expr* option) { return at_end(build_.sequence(option, rest)); };
    if (part->kind == Kind::either) return build_.map_operands(part, close);
    if (count_of(part) == Interval{0, 1}) return build_.either(rest, close(part->head));
  }
  return build_.sequence(part, rest);
}

// a & (b|c) as a&b | a&c, where b or c has a lookahead. Each derivative of those adds another
// intersection, so without this the nesting would grow with every character.
const Expr* Lookaround::spread_intersection(const Expr* expr) {
  if (expr->kind != Kind::both || !expr->facts.looks_ahead) return expr;
  std::vector<const Expr*> operands(expr->operands->begin(), expr->operands->end());
  const auto split = std::ranges::find_if(operands, [](const Expr* operand) {
    return operand->kind == Kind::either && operand->facts.looks_ahead;
  });
  if (split == operands.end()) return expr;
  const Nested nested;
  return build_.map_operands(*split, [&](const Expr* option) {
    *split = option;
    return spread_intersection(build_.both(operands));
  });
}

const Expr* Lookaround::at_start(const Expr* gap, const Expr* expr) {
  const Expr* anchor = build_.lookaround(Kind::preceded_by, build_.empty_string());
  for (; first_part(expr) == anchor; expr = build_.later_parts(expr)) gap = build_.empty_string();
  const Expr* part = first_part(expr);
  const bool is_optional = count_of(part) == Interval{0, 1};
  if (!part->facts.looks_behind || (part->kind != Kind::either && !is_optional)) {
    return build_.sequence(gap, expr);
  }
  const Nested nested;
  const auto start = [&](const Expr* option) { return at_start(gap, option); };
  part = is_optional ? build_.either(gap, start(part->head)) : build_.map_operands(part, start);
  return build_.sequence(part, build_.later_parts(expr));
}

}  // namespace guideway::regular

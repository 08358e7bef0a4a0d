#include "regular/facts.h"

#include <algorithm>
#include <array>

#include "regular/expr.h"

namespace guideway::regular {
namespace {

// Lengths are added and multiplied in 64 bits, and then rounded to the safe side.
using Wide = std::uint64_t;

std::uint32_t saturate(Wide n) { return static_cast<std::uint32_t>(std::min<Wide>(n, kUnbounded)); }

void set_lengths(Facts& facts, Wide min, Wide max, bool unbounded) {
  facts.lengths = {std::min(saturate(min), kUnbounded - 1), saturate(max)};
  if (min >= kUnbounded) facts.min_attained = false;
  if (max >= kUnbounded && !unbounded) facts.max_attained = false;
}

Interval attained_between(Wide min, Wide max, bool unbounded) {
  if (min >= kUnbounded) return kNoLengths;
  return {saturate(min), unbounded ? kUnbounded : std::min(saturate(max), kUnbounded - 1)};
}

void inherit(Facts& facts, const Facts& operand) {
  facts.counted_length = std::max(facts.counted_length, operand.counted_length);
  facts.far_count = std::min(facts.far_count, operand.far_count);
  facts.lookbehind = std::max(facts.lookbehind, operand.lookbehind);
  facts.looks_ahead = facts.looks_ahead || operand.looks_ahead;
  facts.looks_behind = facts.looks_behind || operand.looks_behind;
  facts.has_quote = facts.has_quote || operand.has_quote;
}

Facts of_fixed_length(std::uint32_t length) {
  Facts facts;
  facts.lengths = facts.attained = {length, length};
  facts.nullable = length == 0;
  facts.shortest = length;
  facts.rest = 0;
  facts.is_plain = true;
  facts.inhabited = facts.min_attained = facts.max_attained = true;
  return facts;
}

Facts of_chars(const CharSet& chars) {
  constexpr std::array kPlain = {~std::uint64_t{0} << ' ' & ~(std::uint64_t{1} << '"'),
                                 ~std::uint64_t{0} >> 1 & ~(std::uint64_t{1} << ('\\' - 64))};
  Facts facts = of_fixed_length(1);
  facts.is_plain = ((chars.ascii[0] & kPlain[0]) | (chars.ascii[1] & kPlain[1])) != 0;
  return facts;
}

Facts of_quote(const Quote& quote) {
  const QuoteSource& source = *quote.source;
  Facts facts;
  facts.has_quote = true;
  facts.nullable = quote.accepts_empty();
  facts.lengths = {facts.nullable ? 0U : 1U, source.size() - source.earliest(quote.at)};
  facts.attained = facts.lengths;
  if (source.widest_gap() > 1) facts.attained.min = facts.lengths.max;
  facts.pumping_length = source.widest_gap();
  return facts;
}

Facts of_sequence(const Facts& a, const Facts& b) {
  Facts facts = a;
  inherit(facts, b);
  facts.nullable = a.nullable && b.nullable;
  facts.skippable = a.skippable && b.skippable;
  facts.inhabited = a.inhabited && b.inhabited;
  facts.min_attained = a.min_attained && b.min_attained;
  facts.max_attained =
      (a.max_attained && b.max_attained) || (facts.inhabited && (a.infinite() || b.infinite()));
  facts.open_ended = b.open_ended;
  facts.any_prefix = a.any_prefix && b.inhabited;
  facts.any_suffix = b.any_suffix;
  facts.is_plain = a.is_plain && b.is_plain;
  facts.shortest = saturate(Wide{a.shortest} + b.shortest);
  facts.rest = std::max(saturate(Wide{a.rest} + b.shortest), a.any_prefix ? 0 : b.rest);
  if (b.lookbehind != kUnbounded) {
    facts.lookbehind = std::max(a.lookbehind, b.lookbehind - std::min(b.lookbehind, a.lengths.min));
  }
  facts.pumping_length = saturate(Wide{a.pumping_length} + b.pumping_length);
  set_lengths(facts, Wide{a.lengths.min} + b.lengths.min, Wide{a.lengths.max} + b.lengths.max,
              a.infinite() || b.infinite());
  facts.attained = kNoLengths;
  if (!a.attained.empty() && !b.attained.empty()) {
    facts.attained = attained_between(Wide{a.attained.min} + b.attained.min,
                                      Wide{a.attained.max} + b.attained.max,
                                      a.attained.max == kUnbounded || b.attained.max == kUnbounded);
  }
  return facts;
}

// One interval inside the union of two.
Interval widest(Interval a, Interval b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (a.touches(b)) return hull(a, b);
  return a.max - a.min >= b.max - b.min ? a : b;
}

Facts of_either(const Facts& a, const Facts& b) {
  Facts facts = a;
  inherit(facts, b);
  facts.lengths = hull(a.lengths, b.lengths);
  facts.attained = widest(a.attained, b.attained);
  facts.pumping_length = std::max(a.pumping_length, b.pumping_length);
  facts.nullable = a.nullable || b.nullable;
  facts.skippable = a.skippable || b.skippable;
  facts.inhabited = a.inhabited || b.inhabited;
  facts.min_attained = (a.min_attained && a.lengths.min == facts.lengths.min) ||
                       (b.min_attained && b.lengths.min == facts.lengths.min);
  facts.max_attained = (a.max_attained && a.lengths.max == facts.lengths.max) ||
                       (b.max_attained && b.lengths.max == facts.lengths.max);
  facts.open_ended = a.open_ended && b.open_ended;
  facts.any_prefix = a.any_prefix || b.any_prefix;
  facts.any_suffix = a.any_suffix && b.any_suffix;
  facts.is_plain = a.is_plain && b.is_plain;
  facts.shortest = std::min(a.shortest, b.shortest);
  facts.rest = std::max(a.rest, b.rest);
  if (a.any_prefix) facts.rest = a.rest;
  if (b.any_prefix) facts.rest = std::min(facts.rest, b.rest);
  return facts;
}

// Lengths at which an expression matches every string.
Interval lengths_left_free(const Expr* expr) {
  if (limits_only_length(expr)) return expr->facts.lengths;
  if (expr->kind != Kind::complement) return kNoLengths;
  const Facts& excluded = expr->head->facts;
  return excluded.finite() ? Interval{excluded.lengths.max + 1, kUnbounded} : kNoLengths;
}

// For an intersection in which all operands but one match every string of the `free` lengths. At
// those lengths, the intersection has just the strings of that one, `deciding`.
void add_facts_of_deciding(Facts& facts, const Facts& deciding, Interval free) {
  const Interval lengths = deciding.lengths;
  if (deciding.min_attained && free.contains(lengths.min)) facts.min_attained = true;
  if (deciding.max_attained && free.contains(lengths.max)) facts.max_attained = true;
  if (deciding.open_ended && free.max == kUnbounded) facts.open_ended = true;
  facts.attained = widest(facts.attained, overlap(deciding.attained, free));
  // A match that is too long can be shortened in steps of at most the pumping length, so one of
  // the steps lands in any range that is wider than that.
  if (deciding.max_attained && lengths.max >= free.min &&
      free.max - free.min > deciding.pumping_length) {
    facts.inhabited = true;
  }
}

// Languages that take any prefix can be served one after another, as long as only the last minds
// what follows its match. So a string that must mention a dozen words needs no search.
void add_facts_of_serving_in_turn(Facts& facts, Exprs operands) {
  const bool is_limited = limits_only_length(operands.back());
  const Interval limit = is_limited ? operands.back()->facts.lengths : kAllLengths;
  Wide enough = 0;  // After any text.
  std::size_t last = 0;
  for (const Expr* operand : operands.first(operands.size() - (is_limited ? 1 : 0))) {
    if (!operand->facts.any_prefix || (!operand->facts.any_suffix && ++last > 1)) return;
    enough += operand->facts.completion_bound();
  }
  facts.rest = saturate(limit.min + enough);
  if (limit.max != kUnbounded) {
    facts.inhabited = facts.inhabited || limit.min + enough <= limit.max;
    return;
  }
  facts.any_prefix = true;
  facts.shortest = facts.rest;
  facts.any_suffix = last == 0;
  facts.pumping_length = saturate(limit.min + enough + 1);
}

Facts of_both(Exprs operands) {
  Facts facts;
  facts.nullable = facts.skippable = true;
  const Expr* deciding = nullptr;
  Interval free = kAllLengths;
  for (const Expr* operand : operands) {
    inherit(facts, operand->facts);
    facts.lengths = overlap(facts.lengths, operand->facts.lengths);
    facts.nullable = facts.nullable && operand->facts.nullable;
    facts.skippable = facts.skippable && operand->facts.skippable;
    const Interval left_free = lengths_left_free(operand);
    if (left_free.empty() && deciding == nullptr) {
      deciding = operand;
    } else {
      free = overlap(free, left_free);
    }
  }
  if (deciding == nullptr) {
    facts.attained = free;
    facts.open_ended = free.max == kUnbounded;
  } else if (!free.empty()) {
    add_facts_of_deciding(facts, deciding->facts, free);
  }
  add_facts_of_serving_in_turn(facts, operands);
  if (operands.size() == 2 && limits_only_length(operands.back())) {
    const Facts& content = operands.front()->facts;
    facts.is_plain = content.is_plain;
    // A shortest completion is within any upper limit that some completion is.
    if (operands.back()->facts.lengths.min == 0) {
      facts.rest = content.rest;
      if (facts.lengths.max >= content.shortest) facts.shortest = content.shortest;
    }
  }
  return facts;
}

Facts of_complement(const Facts& excluded) {
  Facts facts;
  inherit(facts, excluded);
  facts.nullable = !excluded.nullable;
  facts.lengths.min = excluded.skippable ? 1 : 0;
  if (excluded.finite()) {
    facts.attained = {excluded.lengths.max + 1, kUnbounded};
    facts.open_ended = true;
  } else if (excluded.lengths.min > 0) {
    facts.attained = {0, excluded.lengths.min - 1};
  }
  return facts;
}

Interval attained_by_repeat(Interval body, Interval count) {
  if (body.empty()) return kNoLengths;
  // From this many rounds on, the lengths of each number of rounds touch those of the next.
  Wide rounds = count.min;
  if (body.min > 1) {
    const Wide width = body.max - body.min;
    if (width == 0) return attained_between(rounds * body.min, rounds * body.min, false);
    rounds = std::clamp<Wide>((body.min + width - 2) / width, count.min, count.max);
  }
  return attained_between(rounds * body.min, Wide{count.max} * body.max,
                          body.max == kUnbounded || (count.max == kUnbounded && body.max > 0));
}

Facts of_repeat(const Facts& body, Interval count) {
  Facts facts = body;
  const bool endless = count.max == kUnbounded;
  const bool grows = body.inhabited && (body.lengths.min > 0 || body.max_attained);
  facts.nullable = body.nullable || count.min == 0;
  facts.skippable = body.skippable || count.min == 0;
  facts.max_attained = endless ? grows : body.max_attained;
  facts.open_ended = grows && (endless || body.open_ended);
  facts.any_prefix = facts.any_suffix = false;
  facts.shortest = saturate(Wide{count.min} * body.shortest);
  facts.rest = saturate(body.rest + Wide{std::max(count.min, 1U) - 1} * body.shortest);
  facts.attained = attained_by_repeat(body.attained, count);
  facts.pumping_length = saturate((Wide{count.min} + 1) * body.pumping_length);
  const Wide furthest = Wide{endless ? count.min : count.max} * std::max(body.lengths.min, 1U);
  facts.counted_length = std::max(body.counted_length, saturate(furthest));
  set_lengths(facts, Wide{count.min} * body.lengths.min, Wide{count.max} * body.lengths.max,
              endless || body.infinite());
  return facts;
}

// How many characters at the end of a text decide whether the text is in this language.
std::uint32_t deciding_suffix(const Expr* language) {
  if (language->kind == Kind::complement) language = language->head;
  if (language->kind != Kind::sequence || language->facts.looks_around()) return kUnbounded;
  const Expr* start = language->head;
  const bool starts_freely = limits_only_length(start) && start->facts.lengths == kAllLengths;
  return starts_freely ? language->tail->facts.lengths.max : kUnbounded;
}

Facts of_lookaround(const Expr& expr) {
  Facts facts;
  facts.lengths = {0, 0};
  facts.nullable = expr.head->facts.nullable;
  facts.looks_ahead = expr.kind == Kind::followed_by;
  facts.looks_behind = expr.kind == Kind::preceded_by;
  if (facts.looks_behind) facts.lookbehind = deciding_suffix(expr.head);
  inherit(facts, expr.head->facts);
  return facts;
}

Facts of_operator(const Expr& expr) {
  switch (expr.kind) {
    case Kind::nothing:
      return {.lengths = {0, 0}};
    case Kind::empty_string:
      return of_fixed_length(0);
    case Kind::chars:
      return of_chars(*expr.chars);
    case Kind::quote:
      return of_quote(*expr.quote);
    case Kind::sequence:
      return of_sequence(expr.head->facts, expr.tail->facts);
    case Kind::either: {
      Facts facts = expr.operands->front()->facts;
      for (const Expr* option : expr.operands->subspan(1)) facts = of_either(facts, option->facts);
      return facts;
    }
    case Kind::both:
      return of_both(*expr.operands);
    case Kind::complement:
      return of_complement(expr.head->facts);
    case Kind::repeat:
      return of_repeat(expr.head->facts, expr.count);
    default:
      return of_lookaround(expr);
  }
}

// The facts have the least far count of the operands. A far count may lie in sequences and unions,
// or be the length limit of an intersection. Anywhere else it might start again, or be negated.
std::uint32_t deduce_far_count(const Expr& expr, const Facts& facts) {
  const auto has_one = [](const Expr* part) { return part->facts.far_count != kUnbounded; };
  if (expr.kind == Kind::repeat && !has_one(expr.head)) {
    const auto [min, max] = expr.count;
    if (max <= kNearCount || max == kUnbounded) return kUnbounded;
    return min > kNearCount || expr.head->kind == Kind::repeat || facts.looks_around() ? 0 : max;
  }
  if (facts.far_count == kUnbounded) return kUnbounded;
  const bool is_limit = expr.kind == Kind::both && limits_only_length(expr.operands->back()) &&
                        std::ranges::count_if(*expr.operands, has_one) == 1 &&
                        has_one(expr.operands->back());
  const bool is_followed = is_limit || expr.kind == Kind::sequence || expr.kind == Kind::either;
  return is_followed && !facts.looks_around() && !facts.has_quote ? facts.far_count : 0;
}

}  // namespace

Facts deduce_facts(const Expr& expr) {
  Facts facts = of_operator(expr);
  facts.far_count = deduce_far_count(expr, facts);
  if (limits_only_length(&expr) && !facts.finite()) facts.any_prefix = facts.any_suffix = true;
  if (facts.looks_around()) {
    facts.open_ended = facts.any_prefix = facts.any_suffix = false;
    facts.pumping_length = facts.shortest = facts.rest = kUnbounded;
  } else {
    facts.skippable = facts.nullable;
    facts.pumping_length = std::min(facts.pumping_length, facts.lengths.max);
  }
  if (facts.any_prefix) facts.open_ended = facts.max_attained = true;
  if (facts.skippable && facts.attained.empty()) facts.attained = {0, 0};
  if (facts.skippable || facts.attained.contains(facts.lengths.min)) facts.min_attained = true;
  if (facts.attained.contains(facts.lengths.max)) facts.max_attained = true;
  if (facts.min_attained || facts.max_attained || !facts.attained.empty()) facts.inhabited = true;
  return facts;
}

}  // namespace guideway::regular

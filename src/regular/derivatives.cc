#include "regular/derivatives.h"

#include <algorithm>
#include <array>

#include "support/check.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

// (a|b)c is spread to ac|bc, which lets equal options meet and so keeps states few. A union wider
// than this, such as a list of words, stays whole and shares its derivatives between its uses.
constexpr std::size_t kWidestSpread = 16;

// Only ASCII is checked, since that takes constant time for each set.
bool are_disjoint_in_ascii(Transitions moves) {
  std::array<std::uint64_t, 2> seen{};
  for (const Transition& move : moves) {
    const auto [low, high] = move.chars->ascii;
    if (((seen[0] & low) | (seen[1] & high)) != 0) return false;
    seen = {seen[0] | low, seen[1] | high};
  }
  return true;
}

}  // namespace

const Expr* Derivatives::by(const Expr* expr, char32_t c) {
  // A quote may have thousands of derivatives, of which few are ever needed.
  if (expr->kind == Kind::quote) {
    const QuoteSource& source = *expr->quote->source;
    return build_.quote(source, source.after(expr->quote->at, c));
  }
  if (is_quote(expr)) {
    const Nested nested;
    return build_.map_operands(expr, [&](const Expr* operand) { return by(operand, c); });
  }
  const Transitions transitions = of(expr);
  spend(1 + transitions.size() / 16);
  for (const Transition& transition : transitions) {
    if (transition.chars->contains(c)) return transition.target;
  }
  return build_.nothing();
}

// Replaces the moves by one for each class of characters, to join(the targets that it reaches).
template <typename Join>
void Derivatives::make_disjoint(Moves& moves, Join&& join) {
  if (moves.size() == 1) {
    moves[0].target = join(Exprs(&moves[0].target, 1));
    return;
  }
  build_.mutex().aside(moves.size(), [&] {
    std::ranges::sort(moves, {}, [](const Transition& move) { return move.chars->hash; });
  });
  std::vector<const CharSet*> sets;
  std::vector<const Expr*> targets;
  std::vector<std::size_t> starts;  // Of each set's targets.
  sets.reserve(moves.size());
  targets.reserve(2 * moves.size());
  starts.reserve(moves.size() + 1);
  for (const Transition& move : moves) {
    if (sets.empty() || sets.back() != move.chars) {
      sets.push_back(move.chars);
      starts.push_back(targets.size());
    }
    targets.push_back(move.target);
  }
  starts.push_back(targets.size());
  moves.clear();

  if (CharSets::plainly_disjoint(sets)) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      moves.push_back({sets[i], join(Exprs(&targets[starts[i]], starts[i + 1] - starts[i]))});
    }
    return;
  }
  for (const CharSets::Minterm& minterm : build_.char_sets().partition(sets)) {
    for (const std::uint32_t set : minterm.members) {
      for (std::size_t i = starts[set]; i < starts[set + 1]; ++i) targets.push_back(targets[i]);
    }
    moves.push_back({minterm.chars, join(Exprs(targets).subspan(starts.back()))});
    targets.resize(starts.back());
  }
}

const Transitions* Derivatives::compute(const Expr* expr) {
  const Nested nested;
  Moves moves;
  moves.reserve(16);
  if (is_quote(expr)) {
    add_moves_of_quote(expr, moves);
  } else if (expr->facts.looks_around() && expr->kind != Kind::both) {
    moves = lookaround_.moves(expr);
  } else if (expr->kind == Kind::both) {
    // Each operand has the whole text, so its lookaround is no concern of the others.
    for (const Expr* operand : *expr->operands) {
      for (const Transition& move : of(operand)) moves.push_back(move);
    }
    make_disjoint(moves, [&](Exprs targets) {
      return targets.size() == expr->operands->size() ? build_.both(targets) : build_.nothing();
    });
  } else if (expr->kind == Kind::complement) {
    moves.push_back({build_.any_char()->chars, build_.nothing()});
    for (const Transition& move : of(expr->head)) moves.push_back(move);
    make_disjoint(moves, [&](Exprs targets) { return build_.complement(build_.either(targets)); });
  } else {
    add_moves(operands_of(Kind::either, expr), moves);
    make_disjoint(moves, [&](Exprs targets) { return build_.either(targets); });
  }
  spend(1 + moves.size());
  std::erase_if(moves, [&](const Transition& move) { return move.target == build_.nothing(); });
  if (moves.size() > 1) merge_equal_targets(moves);
  GUIDEWAY_DCHECK(are_disjoint_in_ascii(moves));
  return arena_.make<Transitions>(arena_.copy(moves));
}

void Derivatives::add_moves_of_quote(const Expr* expr, Moves& moves) {
  const Quote& quote = *quote_operand(expr)->quote;
  quote.source->for_each_next(quote.at, [&](char32_t c, Occurrences next) {
    const Expr* target =
        expr->kind == Kind::quote ? build_.quote(*quote.source, next) : by(expr, c);
    moves.push_back({build_.one_char(c)->chars, target});
  });
}

// The first character of a sequence may come from any part up to the first that is not optional.
// Options often share a tail, as a?b?c, b?c and c do, and `tails` keeps each from being done twice.
void Derivatives::add_moves(Exprs options, Moves& moves) {
  FlatSet<Ids<1>> tails;
  for (const Expr* expr : options) {
    while (expr->facts.lengths.max > 0) {
      const Expr* part = first_part(expr);
      expr = build_.later_parts(expr);
      add_moves_into(part, expr, moves);
      if (!part->facts.nullable || (options.size() > 2 && !tails.insert({address_of(expr)}))) break;
    }
  }
}

// The moves of `part` followed by `rest` that take their character from `part`.
void Derivatives::add_moves_into(const Expr* part, const Expr* rest, Moves& moves) {
  spend();
  build_.mutex().give_way_at_times();
  if (part->kind == Kind::repeat) {
    const Interval left{part->count.min - (part->count.min > 0 ? 1 : 0),
                        part->count.max - (part->count.max != kUnbounded ? 1 : 0)};
    rest = build_.sequence(left == part->count ? part : build_.repeat(part->head, left), rest);
    part = part->head;
  }
  if (part->kind == Kind::chars) {
    moves.push_back({part->chars, rest});
    return;
  }
  for (const Transition& move : of(part)) {
    Exprs options = operands_of(Kind::either, move.target);
    if (options.size() > kWidestSpread) options = Exprs(&move.target, 1);
    for (const Expr* option : options) moves.push_back({move.chars, build_.sequence(option, rest)});
  }
}

void Derivatives::merge_equal_targets(Moves& moves) {
  std::ranges::sort(moves, {}, [](const Transition& move) {
    return std::pair(move.target->hash, move.chars->hash);
  });
  std::vector<const CharSet*> sets;
  std::size_t kept = 0;
  for (std::size_t first = 0, end = 0; first < moves.size(); first = end) {
    Transition merged = moves[first];
    while (end < moves.size() && moves[end].target == merged.target) ++end;
    if (end - first > 1) {
      sets.clear();
      for (std::size_t i = first; i < end; ++i) sets.push_back(moves[i].chars);
      merged.chars = build_.char_sets().unite(sets);
    }
    moves[kept++] = merged;
  }
  moves.resize(kept);
  std::ranges::sort(moves, {}, [](const Transition& move) { return move.chars->ranges[0].first; });
}

}  // namespace guideway::regular

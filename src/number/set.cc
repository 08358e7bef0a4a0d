#include "number/set.h"

#include <algorithm>

#include "number/cell.h"
#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::number {
namespace {

constexpr Cut kLineStart{{kInfinity.digits, kInfinity.magnitude, true}, true};
constexpr Cut kLineEnd{kInfinity, false};

const Cut& end_of(std::span<const Piece> pieces, std::size_t index) {
  return index + 1 < pieces.size() ? pieces[index + 1].start : kLineEnd;
}

void join_neighbours(std::vector<Piece>& pieces) {
  const auto same_rule = [](const Piece& a, const Piece& b) { return a.rule == b.rule; };
  pieces.erase(std::unique(pieces.begin(), pieces.end(), same_rule), pieces.end());
}

}  // namespace

Range range_of(std::span<const Piece> pieces, std::size_t index) {
  const Cut& start = pieces[index].start;
  const Cut& end = end_of(pieces, index);
  return {start.value, end.value, start.after, !end.after};
}

const DivisibilityRule& Set::rule_at(const Decimal& value) const {
  return *std::prev(std::ranges::upper_bound(pieces, Cut{value}, {}, &Piece::start))->rule;
}

Sets::Sets(Arena& arena, FairMutex& mutex)
    : arena_(arena),
      mutex_(mutex),
      rules_(arena),
      sets_(arena),
      nothing_(everywhere(rules_.nothing())),
      anything_(everywhere(rules_.anything())),
      integers_(everywhere(rules_.integers())) {}

// The constructor, which has no lock, makes only sets of one piece.
void Sets::take_turn(std::size_t piece) {
  if (piece != 0) mutex_.give_way_at_times();
}

const Set* Sets::above(std::string_view bound, bool exclusive) {
  const Piece pieces[] = {{kLineStart, rules_.nothing()},
                          {{parse_decimal(bound, arena_), exclusive}, rules_.anything()}};
  return intern(pieces);
}

const Set* Sets::multiples_of(std::string_view step) {
  return everywhere(rules_.multiples_of(Step::of(parse_decimal(step, arena_))));
}

const Set* Sets::values(std::span<const std::string_view> numbers) {
  spend(4 * numbers.size());
  Arena scratch;
  std::vector<Piece> points;
  points.reserve(numbers.size());
  mutex_.aside(numbers.size(), [&] {
    for (const std::string_view text : numbers) {
      points.push_back(
          {{parse_decimal(text, scratch)}, is_plain(text) ? rules_.integers() : rules_.anything()});
    }
    std::ranges::sort(points, {}, &Piece::start);
  });

  std::vector<Piece> pieces{{kLineStart, rules_.nothing()}};
  pieces.reserve(2 * points.size() + 1);
  for (const Piece& point : points) {
    take_turn(pieces.size());
    if (pieces.back().start.value == point.start.value) {
      Piece& same = pieces[pieces.size() - 2];
      same.rule = rules_.either(same.rule, point.rule);
    } else {
      pieces.push_back(point);
      pieces.push_back({{point.start.value, true}, rules_.nothing()});
    }
  }
  return intern(pieces);
}

const Set* Sets::complement(const Set* set) {
  std::vector<Piece> pieces(set->pieces.begin(), set->pieces.end());
  for (Piece& piece : pieces) piece.rule = rules_.complement(piece.rule);
  return simplify(std::move(pieces));
}

std::optional<std::span<const std::string_view>> Sets::list(const Set* set, int most_digits) {
  spend(set->pieces.size());
  std::vector<Decimal> members;
  for (std::size_t i = 0; i < set->pieces.size(); ++i) {
    take_turn(i);
    const DivisibilityRule* rule = set->pieces[i].rule;
    if (rule == rules_.nothing()) continue;
    const Range range = range_of(set->pieces, i);
    if (rule != rules_.integers() || range.low != range.high) return std::nullopt;
    if (range.low.magnitude <= most_digits) members.push_back(range.low);
  }
  const std::span<std::string_view> texts = arena_.array<std::string_view>(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    spend(static_cast<std::size_t>(members[i].magnitude));
    take_turn(i);
    texts[i] = arena_.copy_text(plain_text(members[i]));
  }
  return texts;
}

const Set* Sets::combine(const Set* a, const Set* b,
                         const DivisibilityRule* (DivisibilityRules::*operation)(
                             const DivisibilityRule*, const DivisibilityRule*)) {
  std::vector<Piece> pieces;
  pieces.reserve(a->pieces.size() + b->pieces.size());
  std::size_t i = 0;
  std::size_t j = 0;
  for (const Cut* start = &kLineStart; i < a->pieces.size();) {
    take_turn(pieces.size());
    pieces.push_back({*start, (rules_.*operation)(a->pieces[i].rule, b->pieces[j].rule)});
    const auto order = end_of(a->pieces, i) <=> end_of(b->pieces, j);
    if (std::is_lteq(order)) start = &end_of(a->pieces, i++);
    if (std::is_gteq(order)) start = &end_of(b->pieces, j++);
  }
  return simplify(std::move(pieces));
}

const Set* Sets::everywhere(const DivisibilityRule* rule) {
  const Piece piece{kLineStart, rule};
  return intern({&piece, 1});
}

// A rule with the same members in this piece, and no option that has none there.
const DivisibilityRule* Sets::simplest_rule(std::span<const Piece> pieces, std::size_t index,
                                            Arena& scratch) {
  const DivisibilityRule* rule = pieces[index].rule;
  const Range range = range_of(pieces, index);
  if (range.low == range.high) {
    // If the rule on both sides of a point is right for the point too, the three pieces can join.
    const DivisibilityRule* around = pieces[index + 1].rule;
    rule = rules_.at(rule, range.low);
    return pieces[index - 1].rule == around && rules_.at(around, range.low) == rule ? around : rule;
  }
  const auto has_no_member = [&](const Multiples* multiples) {
    return !may_have_member(range, *multiples, scratch);
  };
  if (std::ranges::none_of(rule->options, has_no_member)) return rule;
  std::vector<const Multiples*> options(rule->options.begin(), rule->options.end());
  std::erase_if(options, has_no_member);
  return rules_.unite(std::move(options));
}

const Set* Sets::simplify(std::vector<Piece> pieces) {
  spend(pieces.size());
  join_neighbours(pieces);
  Arena scratch;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    take_turn(i);
    pieces[i].rule = simplest_rule(pieces, i, scratch);
  }
  join_neighbours(pieces);
  return intern(pieces);
}

const Set* Sets::intern(std::span<const Piece> pieces) {
  GUIDEWAY_DCHECK(pieces.front().start == kLineStart);
  GUIDEWAY_DCHECK(std::ranges::is_sorted(pieces, {}, &Piece::start));
  std::uint64_t hash = 0;
  const auto matches = [&](const Set& set) { return std::ranges::equal(set.pieces, pieces); };
  const Set* known = nullptr;
  mutex_.aside(pieces.size(), [&] {
    for (const auto& [start, rule] : pieces) {
      spend(1 + start.value.digits.size() / 16);
      hash = hash_of(hash, start.value.digits, start.value.magnitude, start.value.negative,
                     start.after, rule);
    }
    known = sets_.find(hash, matches);
  });
  if (known != nullptr) return known;
  auto* kept = static_cast<Piece*>(arena_.allocate(pieces.size_bytes(), alignof(Piece)));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    take_turn(i);
    (new (kept + i) Piece(pieces[i]))->start.value.digits =
        arena_.copy_text(pieces[i].start.value.digits);
  }
  return sets_.intern(hash, matches,
                      [&] { return arena_.make<Set>(std::span(kept, pieces.size())); });
}

}  // namespace guideway::number

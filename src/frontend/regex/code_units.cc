#include "frontend/regex/code_units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "regular/char_sets.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

using regular::CharRange;
using regular::Expr;

constexpr CharRange kLeads{0xD800, 0xDBFF};
constexpr CharRange kTrails{0xDC00, 0xDFFF};
constexpr CharRange kAllHalves{0, 0x3FF};
constexpr CharRange kPairs{0x10000, kMaxCodePoint};  // The characters of two units.
constexpr std::uint32_t kMostUnrolled = 100;

// The unit of the \uXXXX at `offset`, or 0 if there is none.
char32_t escaped_unit(std::string_view pattern, std::size_t offset) {
  const std::string_view escape = pattern.substr(offset, 6);
  std::uint16_t unit = 0;
  if (escape.starts_with("\\u")) {
    std::from_chars(escape.data() + 2, escape.data() + escape.size(), unit, 16);
  }
  return unit;
}

// The members that lie in `block`, numbered from its start.
Ranges within(std::span<const CharRange> ranges, CharRange block) {
  Ranges inside;
  for (const CharRange& range : ranges) {
    if (range.last < block.first || range.first > block.last) continue;
    inside.push_back({std::max(range.first, block.first) - block.first,
                      std::min(range.last, block.last) - block.first});
  }
  regular::normalize(inside);
  return inside;
}

Ranges other_halves(const Ranges& halves) { return within(regular::invert(halves), kAllHalves); }

// The characters that are one of the leads and then one of the trails.
Ranges pairs_of(const Ranges& leads, const Ranges& trails) {
  Ranges pairs;
  for (const CharRange& range : leads) {
    spend((range.last - range.first + 1) * trails.size());
    for (char32_t lead = kLeads.first + range.first; lead <= kLeads.first + range.last; ++lead) {
      const char32_t base = join_surrogates(lead, kTrails.first);
      for (const CharRange& trail : trails)
        pairs.push_back({base + trail.first, base + trail.last});
    }
  }
  return pairs;
}

}  // namespace

bool names_lone_surrogate(std::string_view pattern) {
  for (std::size_t at = pattern.find('\\'); at != pattern.npos; at = pattern.find('\\', at + 2)) {
    const char32_t unit = escaped_unit(pattern, at);
    if (!is_surrogate(unit)) continue;
    at += 6;
    const char32_t next = escaped_unit(pattern, at);
    if (!is_high_surrogate(unit) || !is_surrogate(next) || is_high_surrogate(next)) return true;
  }
  return false;
}

// A class with every pair, such as \S, stands for every half. One with only some of them, such as
// \p{L}, has no meaning in units, and takes those characters whole.
CodeUnits::Piece CodeUnits::chars(std::span<const CharRange> ranges, bool negated) {
  Ranges leads = within(ranges, kLeads);
  Ranges trails = within(ranges, kTrails);
  Ranges members(ranges.begin(), ranges.end());
  regular::normalize(members);
  bool has_pairs = !members.empty() && members.back().last >= kPairs.first;
  if (has_pairs && members.back().first <= kPairs.first && members.back().last == kPairs.last) {
    leads = trails = {kAllHalves};
    members = within(members, {0, kPairs.first - 1});
    has_pairs = false;
  }
  if (negated && has_pairs) {
    for (const Ranges& pairs : {pairs_of(leads, {kAllHalves}), pairs_of({kAllHalves}, trails)}) {
      members.insert(members.end(), pairs.begin(), pairs.end());
    }
    return piece(store_.chars(members, true));
  }
  if (negated) {
    members.push_back(kPairs);
    leads = other_halves(leads);
    trails = other_halves(trails);
  }
  Piece result = piece(store_.chars(members, negated));
  const Expr* empty = store_.empty_string();
  if (!leads.empty()) add(result, {empty, {}, empty, std::move(leads)});
  if (!trails.empty()) add(result, {empty, std::move(trails), empty, {}});
  return result;
}

CodeUnits::Piece CodeUnits::sequence(std::span<const Piece> parts) {
  Piece result = empty();
  for (std::size_t i = parts.size(); i-- > 0;) result = then(parts[i], result);
  return result;
}

CodeUnits::Piece CodeUnits::either(std::span<const Piece> options) {
  Piece result = piece(store_.nothing());
  MeteredVector<const Expr*> wholes;
  for (const Piece& option : options) {
    wholes.push_back(option.whole);
    result.inside = store_.either(result.inside, option.inside);
    for (const Split& split : option.splits) add(result, split);
  }
  result.whole = store_.either(wholes);
  return result;
}

// A count of units is no count of characters, so a body that splits some must be unrolled.
std::optional<CodeUnits::Piece> CodeUnits::repeat(const Piece& body, std::uint32_t min,
                                                  std::uint32_t max) {
  if (body.splits.empty()) {
    return Piece{store_.repeat(body.whole, min, max), min == 0 ? empty().inside : body.inside};
  }
  const bool is_endless = max == regular::kUnbounded;
  const std::uint32_t copies = is_endless ? min : max;
  std::optional<Piece> result = is_endless ? star(body) : empty();
  if (!result || copies > kMostUnrolled) return std::nullopt;
  for (std::uint32_t i = copies; i > 0; --i) {
    result = i > min ? optional(then(body, *result)) : then(body, *result);
  }
  return result;
}

CodeUnits::Piece CodeUnits::look_ahead(const Piece& body, bool negated) {
  const Piece finished = then(body, optional(any_trail()));
  return {
      points_.look_ahead(finished.whole, negated),
      points_.look_ahead(store_.either(then(any_lead(), finished).whole, body.inside), negated)};
}

CodeUnits::Piece CodeUnits::look_behind(const Piece& body, bool negated) {
  const Piece started = then(optional(any_lead()), body);
  const Expr* inside = body.inside;
  for (const Split& split : started.splits) {
    if (!split.trails.empty()) continue;
    const Expr* next = store_.chars(pairs_of(split.leads, {kAllHalves}));
    inside = store_.either(inside, store_.sequence(points_.look_behind(split.middle, false),
                                                   points_.look_ahead(next, false)));
  }
  return {points_.look_behind(started.whole, negated), points_.look_ahead(inside, negated)};
}

const Expr* CodeUnits::containing(const Piece& pattern) {
  return store_.containing(then(optional(any_lead()), then(pattern, optional(any_trail()))).whole);
}

CodeUnits::Piece CodeUnits::any_lead() const {
  const Expr* empty = store_.empty_string();
  return {store_.nothing(), store_.nothing(), {{empty, {}, empty, {kAllHalves}}}};
}

CodeUnits::Piece CodeUnits::any_trail() const {
  const Expr* empty = store_.empty_string();
  return {store_.nothing(), store_.nothing(), {{empty, {kAllHalves}, empty, {}}}};
}

CodeUnits::Piece CodeUnits::then(const Piece& first, const Piece& second) {
  Piece result{store_.sequence(first.whole, second.whole),
               store_.sequence(first.inside, second.inside)};
  for (Split b : second.splits) {
    if (b.trails.empty()) {
      b.middle = store_.sequence(first.whole, b.middle);
    } else {
      b.guard = store_.sequence(first.inside, b.guard);
    }
    add(result, std::move(b));
  }
  for (const Split& a : first.splits) {
    const Expr* rest = a.leads.empty() ? second.whole : second.inside;
    add(result, {a.guard, a.trails, store_.sequence(a.middle, rest), a.leads});
    for (const Split& b : second.splits) {
      spend();
      if (a.leads.empty() != b.trails.empty()) continue;
      const Expr* pair =
          a.leads.empty() ? store_.empty_string() : store_.chars(pairs_of(a.leads, b.trails));
      const Expr* middle = store_.sequence(std::array{a.middle, b.guard, pair, b.middle});
      add(result, {a.guard, a.trails, middle, b.leads});
    }
  }
  return result;
}

CodeUnits::Piece CodeUnits::optional(const Piece& body) {
  return either(std::array{body, empty()});
}

// Between its ends, each round that stops at a lead is followed by one that starts at a trail.
// Nothing if one round can do both.
std::optional<CodeUnits::Piece> CodeUnits::star(const Piece& body) {
  Piece to_lead = piece(store_.nothing());
  Piece from_trail = to_lead;
  for (const Split& split : body.splits) {
    if (!split.trails.empty() && !split.leads.empty()) return std::nullopt;
    add(split.trails.empty() ? to_lead : from_trail, split);
  }
  const Expr* round = store_.either(body.whole, then(to_lead, from_trail).whole);
  const Piece rounds = piece(store_.repeat(round, 0, regular::kUnbounded));
  Piece result = then(optional(from_trail), then(rounds, optional(to_lead)));
  result.inside = store_.empty_string();
  return result;
}

// Splits with the same ends become one.
void CodeUnits::add(Piece& piece, Split split) {
  if (split.guard == store_.nothing() || split.middle == store_.nothing()) return;
  if (split.trails.empty() && split.leads.empty()) {
    piece.whole = store_.either(piece.whole, split.middle);
    return;
  }
  spend((1 + piece.splits.size()) * (1 + split.trails.size() + split.leads.size()));
  for (Split& known : piece.splits) {
    if (known.guard == split.guard && known.trails == split.trails && known.leads == split.leads) {
      known.middle = store_.either(known.middle, split.middle);
      return;
    }
  }
  piece.splits.push_back(std::move(split));
}

}  // namespace guideway::regex

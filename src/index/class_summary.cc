#include "index/class_summary.h"

#include <algorithm>
#include <array>
#include <vector>

#include "json/spelling.h"
#include "support/check.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::index {
namespace {

using regular::Expr;
using regular::Transition;
using terminal::Encoding;

constexpr Classes kEscapedInJson = [] {
  Classes classes = 0;
  for (char32_t c = 0; c < kAsciiClasses.size(); ++c) {
    if (json::needs_escape(c)) classes |= bit(kAsciiClasses[c]);
  }
  return classes;
}();

// The groups of classes that many tokens are made of, the commonest first.
constexpr std::array kCommonGroups = {kLower,         kUpper,         kWideGlyphs,
                                      bit(kLowerHex), bit(kUpperHex), bit(kDigit)};

// A search ends after the level that takes it past this many derivatives.
constexpr std::size_t kMostDerivatives = 192;
constexpr std::size_t kUsualDerivatives = 64;

// Turns a summary of code points into one of the bytes that encode them. In a JSON string, a
// character that needs an escape shows as a backslash, and the end shows as a quote.
ClassSummary over_bytes(ClassSummary summary, Encoding encoding) {
  const Classes touched = summary.live;
  summary.live &= ~summary.plain;
  // An unfinished character can always be finished as something other than a space.
  if ((kWideGlyphs & ~summary.plain) == 0) {
    summary.plain |= bit(kUnfinished);
    if (((summary.onward | summary.live) & kWide) != 0) summary.onward |= bit(kUnfinished);
  } else if ((touched & kWide) != 0) {
    summary.live |= bit(kUnfinished);
  }
  summary.plain |= bit(kExempt);
  if (encoding == Encoding::utf8) return summary;

  const bool escapes = encoding == Encoding::json_any_escape || (touched & kEscapedInJson) != 0;
  summary.live &= ~kEscapedInJson;
  if (escapes) summary.live |= classes_of("\\");
  if (summary.accepts) summary.live |= classes_of("\"");
  summary.accepts = false;
  return summary;
}

}  // namespace

// Breadth-first searches through the derivatives of one expression. Level n holds the derivatives
// that plain strings of n characters reach first.
class ClassSummaries::Search {
 public:
  Search(ClassSummaries& owner, const Expr* start, Encoding encoding)
      : owner_(owner), expr_(start), start_(owner.describe(start)), encoding_(encoding) {}

  // First tries all the classes that the start takes. If that gives a length too short for real
  // tokens, it tries again with only the commonest classes and those that behave like them.
  ClassSummary run() {
    const Classes all = unescaped(start_);
    if (regular::takes_any_prefix(expr_)) {
      return over_bytes({all, kCharacters, 0, kAnyLength, true}, encoding_);
    }
    const auto group = std::ranges::find_if(kCommonGroups, [&](Classes g) { return g & all; });
    if (group == kCommonGroups.end()) {
      return over_bytes({.live = start_.coverage.touched, .accepts = regular::accepts_empty(expr_)},
                        encoding_);
    }
    Attempt best = explore(all, all);
    if (best.summary.onward == 0) share(best.summary);
    if (best.stopped_short) {
      const Classes common = *group & all;
      const Attempt narrower = explore(all & companions(common), common);
      if (!narrower.stopped_short || narrower.summary.length > best.summary.length) best = narrower;
    }
    return over_bytes(best.summary, encoding_);
  }

 private:
  struct Attempt {
    ClassSummary summary;        // Of code points, with `live` still holding the plain classes.
    bool stopped_short = false;  // Real tokens are likely to outrun it.
  };
  struct Visit {
    const Expr* expr;
    std::uint8_t level;
    const ExprClasses* known = nullptr;  // Set by read_level().
  };

  Classes unescaped(const ExprClasses& known) const {
    return known.coverage.whole & (encoding_ == Encoding::utf8 ? kCharacters : ~kEscapedInJson);
  }

  // The classes that lead from the start only where `common` does, or, if they are letters or
  // digits, where it may still follow.
  Classes companions(Classes common) {
    Classes others = 0;
    for (const ClassTransition& move : start_.moves) {
      if ((move.touched & common) != 0) continue;
      const bool alphanumeric = (move.touched & ~(kLower | kUpper | bit(kDigit))) == 0;
      if (!alphanumeric || (common & ~owner_.describe(move.target).coverage.whole) != 0) {
        others |= move.touched;
      }
    }
    return ~others;
  }

  // Follows `classes` for as long as every derivative takes all of `needed`, and lets go of any
  // other class that one of them lacks.
  Attempt explore(Classes classes, Classes needed) {
    ClassSummary summary{.plain = classes};
    const std::uint8_t far = std::max<std::uint8_t>(owner_.tables_.longest_tail(classes), 1);
    visits_.clear();
    seen_.clear();
    seen_.reserve(kUsualDerivatives);
    see(expr_, 0);
    bool looped = false;
    for (std::size_t begin = 0; begin < visits_.size(); ++summary.length) {
      const std::size_t end = visits_.size();
      const ClassCoverage level = read_level(begin, summary);
      if ((needed & ~level.whole) != 0) {
        // Without a loop, every plain string of full length ends in this level.
        summary.onward = looped ? summary.plain : summary.plain & level.touched;
        return {summary, summary.onward != 0};
      }
      if (end > kMostDerivatives || summary.length >= far) {
        summary.onward = summary.plain;
        return {summary, summary.length < far};
      }
      summary.plain &= level.whole;
      looped |= add_next_level(begin, summary);
      begin = end;
    }
    summary.length = kAnyLength;
    return {summary};
  }

  // The classes that some derivative of the last level touches, and those that all take whole.
  ClassCoverage read_level(std::size_t begin, ClassSummary& summary) {
    ClassCoverage level{0, kCharacters};
    for (Visit& visit : std::span(visits_).subspan(begin)) {
      visit.known = &owner_.describe(visit.expr);
      level.touched |= visit.known->coverage.touched;
      level.whole &= visit.known->coverage.whole;
      summary.accepts |= regular::accepts_empty(visit.expr);
    }
    summary.live |= level.touched;
    return level;
  }

  // Returns whether any transition led back to the last level or an earlier one.
  bool add_next_level(std::size_t begin, const ClassSummary& summary) {
    bool looped = false;
    for (std::size_t i = begin, end = visits_.size(); i < end; ++i) {
      spend(visits_[i].known->moves.size());
      for (const ClassTransition& move : visits_[i].known->moves) {
        if ((move.touched & summary.plain) != 0) {
          looped |= see(move.target, summary.length + 1) < end;
        }
      }
    }
    return looped;
  }

  // The expression's index in visits_, to which it is added if it is new.
  std::size_t see(const Expr* expr, std::uint8_t level) {
    const auto [index, is_new] = seen_.number(expr);
    if (is_new) visits_.push_back({expr, level});
    return index;
  }

  // With nothing `onward`, the search has seen all that plain strings can reach. So the summary
  // also holds for each derivative on the way, less the characters that it took to get there.
  void share(const ClassSummary& summary) {
    for (const Visit& visit : std::span(visits_).subspan(1)) {
      if (visit.level >= summary.length || unescaped(*visit.known) != summary.plain) continue;
      ClassSummary rest = summary;
      if (rest.length != kAnyLength) rest.length -= visit.level;
      owner_.keep(visit.expr, encoding_, over_bytes(rest, encoding_));
    }
  }

  ClassSummaries& owner_;
  const Expr* expr_;
  const ExprClasses& start_;
  Encoding encoding_;
  std::vector<Visit> visits_;  // Level after level.
  FlatSet<const Expr*> seen_;  // Their expressions, in the same order.
};

const ClassSummary* ClassSummaries::find(const Expr* expr, Encoding encoding) const {
  return summaries_.find({expr, encoding});
}

const ClassSummary& ClassSummaries::get(const Expr* expr, Encoding encoding) {
  if (const ClassSummary* known = find(expr, encoding)) return *known;
  return keep(expr, encoding, Search(*this, expr, encoding).run());
}

const ClassSummary& ClassSummaries::keep(const Expr* expr, Encoding encoding,
                                         const ClassSummary& summary) {
  const MutexLock lock(mutex_);
  GUIDEWAY_DCHECK((summary.plain & summary.live) == 0);
  return summaries_.insert({expr, encoding}, summary);
}

const ClassSummaries::ExprClasses& ClassSummaries::describe(const Expr* expr) {
  if (const ExprClasses* known = exprs_.find(expr)) return *known;
  const std::span<const Transition> transitions = expressions_.transitions(expr);
  std::vector<ClassTransition> moves;
  moves.reserve(transitions.size());
  ClassCoverage coverage;
  ClassCounts counts;
  Classes split = 0;
  for (const Transition& transition : transitions) {
    const CharSetClasses& set = describe(transition.chars);
    moves.push_back({set.coverage.touched, transition.target});
    split |= coverage.touched & set.coverage.touched;
    coverage = {coverage.touched | set.coverage.touched, coverage.whole | set.coverage.whole};
    counts.add(set.counts);
  }
  coverage.whole |= counts.whole_among(split);
  const MutexLock lock(mutex_);
  return exprs_.insert(expr, {coverage, arena_.copy(moves)});
}

const ClassSummaries::CharSetClasses& ClassSummaries::describe(const regular::CharSet* chars) {
  return sets_.get_concurrently(mutex_, chars, [&] {
    ClassCounts counts;
    counts.add(*chars);
    return CharSetClasses{counts, counts.coverage()};
  });
}

}  // namespace guideway::index

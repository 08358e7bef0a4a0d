#include "index/profile.h"

#include <algorithm>
#include <array>
#include <vector>

#include "json/spelling.h"
#include "support/hash.h"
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

// Turns a profile of code points into one of their bytes.
Profile spelled(Profile profile, Encoding spelling) {
  const Classes touched = profile.live;
  profile.live &= ~profile.plain;
  // An unfinished character can always be finished as something other than a space.
  if ((kWideGlyphs & ~profile.plain) == 0) {
    profile.plain |= bit(kUnfinished);
    if (((profile.onward | profile.live) & kWide) != 0) profile.onward |= bit(kUnfinished);
  } else if ((touched & kWide) != 0) {
    profile.live |= bit(kUnfinished);
  }
  profile.plain |= bit(kExempt);
  if (spelling == Encoding::utf8) return profile;

  const bool escapes = spelling == Encoding::json_any_escape || (touched & kEscapedInJson) != 0;
  profile.live &= ~kEscapedInJson;
  if (escapes) profile.live |= classes_of("\\");
  if (profile.accepts) profile.live |= classes_of("\"");
  profile.accepts = false;
  return profile;
}

}  // namespace

// Breadth-first searches through the derivatives of one expression.
class Profiles::Search {
 public:
  Search(Profiles& owner, const Expr* start, Encoding spelling)
      : owner_(owner), start_(owner.describe(start)), spelling_(spelling) {}

  // Tries all the classes that the start takes, and then those that behave as the commonest do.
  Profile run() {
    const Classes all = unescaped(start_);
    const auto group = std::ranges::find_if(kCommonGroups, [&](Classes g) { return g & all; });
    if (group == kCommonGroups.end()) {
      return spelled(
          {.live = start_.coverage.touched, .accepts = regular::accepts_empty(start_.expr)},
          spelling_);
    }
    Outcome best = explore(all, all);
    if (best.profile.onward == 0) share(best.profile);
    if (best.stopped_short) {
      const Classes common = *group & all;
      const Outcome narrower = explore(all & companions(common), common);
      if (!narrower.stopped_short || narrower.profile.length > best.profile.length) best = narrower;
    }
    return spelled(best.profile, spelling_);
  }

 private:
  struct Outcome {
    Profile profile;             // Of code points, with `live` still holding the plain classes.
    bool stopped_short = false;  // Real tokens are likely to outrun it.
  };
  struct Seen {
    const Expr* expr;
    std::uint8_t level;
    const KnownExpr* known = nullptr;  // Set when its level is surveyed.
  };

  Classes unescaped(const KnownExpr& known) const {
    return known.coverage.whole & (spelling_ == Encoding::utf8 ? kCharacters : ~kEscapedInJson);
  }

  // The classes that lead from the start only where `common` does, or, if they are letters or
  // digits, where it may still follow.
  Classes companions(Classes common) {
    Classes strays = 0;
    for (const Step& step : start_.steps) {
      if ((step.touched & common) != 0) continue;
      const bool alphanumeric = (step.touched & ~(kLower | kUpper | bit(kDigit))) == 0;
      if (!alphanumeric || (common & ~owner_.describe(step.target).coverage.whole) != 0) {
        strays |= step.touched;
      }
    }
    return ~strays;
  }

  // Follows `classes` for as long as every derivative takes all of `needed`, and lets go of any
  // other class that one of them lacks.
  Outcome explore(Classes classes, Classes needed) {
    Profile profile{.plain = classes};
    const std::uint8_t far = std::max<std::uint8_t>(owner_.tables_.longest_tail(classes), 1);
    seen_.clear();
    slots_.fill(0);
    see(start_.expr, 0);
    bool looped = false;
    for (std::size_t begin = 0; begin < seen_.size(); ++profile.length) {
      const std::size_t end = seen_.size();
      const Coverage level = survey(begin, profile);
      if ((needed & ~level.whole) != 0) {
        // Without a loop, every plain string of full length ends in this level.
        profile.onward = looped ? profile.plain : profile.plain & level.touched;
        return {profile, profile.onward != 0};
      }
      if (end > kMostDerivatives || profile.length >= far) {
        profile.onward = profile.plain;
        return {profile, profile.length < far};
      }
      profile.plain &= level.whole;
      looped |= add_next_level(begin, profile);
      begin = end;
    }
    profile.length = kAnyLength;
    return {profile};
  }

  // The classes that some derivative of the last level touches, and those that all take whole.
  Coverage survey(std::size_t begin, Profile& profile) {
    Coverage level{0, kCharacters};
    for (Seen& seen : std::span(seen_).subspan(begin)) {
      seen.known = &owner_.describe(seen.expr);
      level.touched |= seen.known->coverage.touched;
      level.whole &= seen.known->coverage.whole;
      profile.accepts |= regular::accepts_empty(seen.expr);
    }
    profile.live |= level.touched;
    return level;
  }

  // Returns whether any transition led back to the last level or an earlier one.
  bool add_next_level(std::size_t begin, const Profile& profile) {
    bool looped = false;
    for (std::size_t i = begin, end = seen_.size(); i < end; ++i) {
      spend(seen_[i].known->steps.size());
      for (const Step& step : seen_[i].known->steps) {
        if ((step.touched & profile.plain) != 0)
          looped |= see(step.target, profile.length + 1) < end;
      }
    }
    return looped;
  }

  // The expression's position in seen_. Past the slots' capacity it may be listed twice, but by
  // then the search is about to end.
  std::size_t see(const Expr* expr, std::uint8_t level) {
    std::size_t slot = hash_of(expr) % slots_.size();
    for (; slots_[slot] != 0; slot = (slot + 1) % slots_.size()) {
      if (seen_[slots_[slot] - 1].expr == expr) return slots_[slot] - 1;
    }
    seen_.push_back({expr, level});
    if (seen_.size() <= slots_.size() / 2) slots_[slot] = seen_.size();
    return seen_.size() - 1;
  }

  // A search that left nothing open holds for the derivatives on its way as well.
  void share(const Profile& profile) {
    for (const Seen& seen : std::span(seen_).subspan(1)) {
      if (seen.level >= profile.length || unescaped(*seen.known) != profile.plain) continue;
      Profile rest = profile;
      if (rest.length != kAnyLength) rest.length -= seen.level;
      owner_.keep(seen.expr, spelling_, spelled(rest, spelling_));
    }
  }

  Profiles& owner_;
  const KnownExpr& start_;
  Encoding spelling_;
  std::vector<Seen> seen_;                // Level after level.
  std::array<std::uint16_t, 512> slots_;  // A hash table of positions in seen_, each plus one.
};

const Profile* Profiles::find(const Expr* expr, Encoding spelling) const {
  const KnownProfile* known = profiles_.find(hash_of(expr, spelling), [&](const KnownProfile& k) {
    return k.expr == expr && k.spelling == spelling;
  });
  return known != nullptr ? &known->profile : nullptr;
}

const Profile& Profiles::get(const Expr* expr, Encoding spelling) {
  if (const Profile* known = find(expr, spelling)) return *known;
  return keep(expr, spelling, Search(*this, expr, spelling).run());
}

const Profile& Profiles::keep(const Expr* expr, Encoding spelling, const Profile& profile) {
  const std::lock_guard lock(mutex_);
  if (const Profile* known = find(expr, spelling)) return *known;
  const auto* made = arena_.make<KnownProfile>(expr, spelling, profile);
  return profiles_.insert(hash_of(expr, spelling), made)->profile;
}

const Profiles::KnownExpr& Profiles::describe(const Expr* expr) {
  const auto matches = [&](const KnownExpr& known) { return known.expr == expr; };
  if (const KnownExpr* known = exprs_.find(hash_of(expr), matches)) return *known;

  const std::span<const Transition> transitions = expressions_.transitions(expr);
  std::vector<Step> steps;
  steps.reserve(transitions.size());
  Coverage coverage;
  CharTally tally;
  Classes split = 0;
  for (const Transition& transition : transitions) {
    const KnownSet& set = describe(transition.chars);
    steps.push_back({set.coverage.touched, transition.target});
    split |= coverage.touched & set.coverage.touched;
    coverage = {coverage.touched | set.coverage.touched, coverage.whole | set.coverage.whole};
    tally.add(set.tally);
  }
  coverage.whole |= tally.whole_among(split);
  const auto make = [&] { return arena_.make<KnownExpr>(expr, coverage, arena_.copy(steps)); };
  const std::lock_guard lock(mutex_);
  return *exprs_.intern(hash_of(expr), matches, make);
}

const Profiles::KnownSet& Profiles::describe(const regular::CharSet* chars) {
  const auto matches = [&](const KnownSet& known) { return known.chars == chars; };
  if (const KnownSet* known = sets_.find(hash_of(chars), matches)) return *known;
  CharTally tally;
  tally.add(*chars);
  const std::lock_guard lock(mutex_);
  return *sets_.intern(hash_of(chars), matches,
                       [&] { return arena_.make<KnownSet>(chars, tally, tally.coverage()); });
}

}  // namespace guideway::index

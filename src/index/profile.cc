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
using terminal::Spelling;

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
constexpr std::uint8_t kLongestSearch = 192;

}  // namespace

// Breadth-first searches through the derivatives of one expression.
class Profiles::Search {
 public:
  Search(Profiles& owner, const Expr* start, Spelling spelling)
      : owner_(owner), start_(start), spelling_(spelling) {}

  Profile run() {
    Classes all = coverage(start_).whole;
    if (spelling_ != Spelling::utf8) all &= ~kEscapedInJson;
    const auto common = std::ranges::find_if(kCommonGroups, [&](Classes g) { return g & all; });
    if (common == kCommonGroups.end()) return {};

    Outcome best = explore(all, all);
    if (best.stopped_short) {
      const Outcome narrower = explore(all & companions(*common & all), *common & all);
      if (!narrower.stopped_short || narrower.profile.length > best.profile.length) best = narrower;
    }
    return spelled(best.profile);
  }

 private:
  struct Outcome {
    Profile profile;
    bool stopped_short = false;  // Real tokens are likely to outrun it.
  };

  std::span<const Transition> transitions(const Expr* expr) {
    return owner_.expressions_.transitions(expr);
  }

  Classes touched(const Transition& transition) {
    return owner_.describe(transition.chars).coverage.touched;
  }

  // Of the characters of the transitions for which `counts` holds.
  template <typename Counts>
  Coverage coverage(const Expr* expr, Counts counts) {
    Coverage sum;
    for (const Transition& transition : transitions(expr)) {
      if (!counts(transition)) continue;
      const Coverage part = owner_.describe(transition.chars).coverage;
      if ((part.touched & sum.touched) != 0) return tally(expr, counts);
      sum = {sum.touched | part.touched, sum.whole | part.whole};
    }
    return sum;
  }

  Coverage coverage(const Expr* expr) {
    return coverage(expr, [](const Transition&) { return true; });
  }

  // The same, where transitions share a class.
  template <typename Counts>
  Coverage tally(const Expr* expr, Counts counts) {
    CharTally sum;
    for (const Transition& transition : transitions(expr)) {
      if (counts(transition)) sum.add(owner_.describe(transition.chars).tally);
    }
    return sum.coverage();
  }

  // The classes that lead from the start only where these do.
  Classes companions(Classes classes) {
    return coverage(start_, [&](const Transition& t) { return touched(t) & classes; }).whole;
  }

  // Follows `classes` for as long as every derivative takes all of `needed`, and lets go of any
  // other class that one of them lacks.
  Outcome explore(Classes classes, Classes needed) {
    Profile profile{.plain = classes};
    const std::uint8_t far = std::min(owner_.lexicon_.longest_tail(classes), kLongestSearch);
    seen_.assign(1, start_);
    bool looped = false;
    for (std::size_t begin = 0; begin < seen_.size(); ++profile.length) {
      const std::size_t end = seen_.size();
      const Coverage level = survey(begin, end, profile);
      if ((needed & ~level.whole) != 0) {
        profile.open = looped || (level.touched & profile.plain) != 0;
        return {profile, profile.open};
      }
      if (end > kMostDerivatives || (profile.length > 0 && profile.length >= far)) {
        profile.open = true;
        return {profile, profile.length < far};
      }
      profile.plain &= level.whole;
      looped |= add_next_level(begin, end, profile.plain);
      begin = end;
    }
    profile.length = kAnyLength;
    return {profile};
  }

  // The classes that some derivative of a level touches, and those that all take whole.
  Coverage survey(std::size_t begin, std::size_t end, Profile& profile) {
    Coverage level{0, kCharacters};
    for (std::size_t i = begin; i < end; ++i) {
      const Coverage one = coverage(seen_[i]);
      level = {level.touched | one.touched, level.whole & one.whole};
      profile.accepts |= regular::accepts_empty(seen_[i]);
    }
    profile.live |= level.touched;
    return level;
  }

  // Returns whether any transition led back to this level or an earlier one.
  bool add_next_level(std::size_t begin, std::size_t end, Classes classes) {
    bool looped = false;
    for (std::size_t i = begin; i < end; ++i) {
      for (const Transition& transition : transitions(seen_[i])) {
        if ((touched(transition) & classes) == 0) continue;
        spend(1 + seen_.size() / kMostDerivatives);
        const std::size_t at = std::ranges::find(seen_, transition.target) - seen_.begin();
        if (at == seen_.size()) seen_.push_back(transition.target);
        looped |= at < end;
      }
    }
    return looped;
  }

  // Turns a profile of code points into one of their bytes.
  Profile spelled(Profile profile) const {
    const bool takes_wide = (profile.live & kWide) != 0;
    profile.live &= ~profile.plain;
    // An unfinished character can always be finished as something other than a space.
    const bool all_glyphs = (kWideGlyphs & ~profile.plain) == 0;
    if (all_glyphs) profile.plain |= bit(kUnfinished);
    if (all_glyphs ? (profile.live & bit(kWideSpace)) != 0 : takes_wide)
      profile.live |= bit(kUnfinished);
    profile.plain |= bit(kExempt);
    if (spelling_ == Spelling::utf8) return profile;

    const bool escapes =
        spelling_ == Spelling::json_any_escape || (profile.live & kEscapedInJson) != 0;
    profile.live &= ~kEscapedInJson;
    if (escapes) profile.live |= bit(kAsciiClasses['\\']);
    if (profile.accepts) profile.live |= bit(kAsciiClasses['"']);
    profile.accepts = false;
    return profile;
  }

  Profiles& owner_;
  const Expr* start_;
  Spelling spelling_;
  std::vector<const Expr*> seen_;  // Level after level.
};

const Profile* Profiles::find(const Expr* expr, Spelling spelling) const {
  const KnownProfile* known = profiles_.find(hash_of(expr, spelling), [&](const KnownProfile& k) {
    return k.expr == expr && k.spelling == spelling;
  });
  return known != nullptr ? &known->profile : nullptr;
}

const Profile& Profiles::get(const Expr* expr, Spelling spelling) {
  if (const Profile* known = find(expr, spelling)) return *known;
  const Profile profile = Search(*this, expr, spelling).run();
  const std::lock_guard lock(mutex_);
  if (const Profile* known = find(expr, spelling)) return *known;
  const auto* made = arena_.make<KnownProfile>(expr, spelling, profile);
  return profiles_.insert(hash_of(expr, spelling), made)->profile;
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

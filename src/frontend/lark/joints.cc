#include "frontend/lark/joints.h"

#include <algorithm>
#include <array>
#include <bit>

#include "regular/char_sets.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using regular::Expr;
using regular::Product;

// A terminal's automaton is searched alone up to the first of these sizes, searched beside its
// rivals up to the second, and split by its exits up to the third. Lists are bounded too: as rivals
// of a language, and by their own exits.
constexpr std::size_t kMostStatesAlone = 1 << 15;
constexpr std::size_t kMostStates = 1024;
constexpr std::size_t kMostStatesToSplit = 300;
constexpr std::size_t kMostRivalWords = 4096;
constexpr std::size_t kMostWordsTimesExits = std::size_t{1} << 18;
// Larger counts than this are first tried as endless, which is enough to show that they do not
// matter.
constexpr std::uint32_t kLongCount = 16;

// A greedy rival's longer match counts if it is complete within so many characters, and passes no
// state that takes more than so many of ASCII's. Otherwise the opening of a comment would have to
// be tracked through the whole grammar, to see whether it is ever closed.
constexpr int kRivalReach = 32;
constexpr int kWideState = 64;

constexpr JointId kNoExit = ~JointId{0};

}  // namespace

Joints::Joints(grammar::Workspace& workspace, Lexicon& lexicon, IdSets& sets)
    : workspace_(workspace), store_(workspace.expressions), lexicon_(lexicon), sets_(sets) {
  joints_.insert({});
}

JointId Joints::number(Joint joint) {
  spend();
  if (joint.hindered == IdSet::none) joint.forbidden = nullptr;
  return joints_.number(joint).first;
}

JointId Joints::with_rivals(JointId joint, IdSet rivals) {
  if (rivals == IdSet::none) return joint;
  Joint result = joints_[joint];
  result.rivals = sets_.either(result.rivals, rivals);
  return number(result);
}

JointId Joints::narrowed(JointId joint, IdSet lexemes, IdSet their_rivals) {
  if (joint == kFreeJoint) return joint;
  const Joint whole = joints_[joint];
  return number({sets_.both(whole.barred, lexemes), sets_.both(whole.hindered, lexemes),
                 whole.forbidden, sets_.both(whole.rivals, their_rivals)});
}

// Initials tell for rivals too, since a rival shares one with each lexeme that gives way to it.
JointId Joints::before(JointId joint, const Initials& followers) {
  if (joint == kFreeJoint) return joint;
  Joint result = joints_[joint];
  const auto matters = [&](IdSet lexemes) {
    return (lexicon_.initials(lexemes) & followers).any();
  };
  for (IdSet* lexemes : {&result.barred, &result.hindered, &result.rivals}) {
    if (!matters(*lexemes)) *lexemes = IdSet::none;
  }
  return number(result);
}

JointId Joints::forbidding(const Expr* starts) {
  if (starts == store_.nothing()) return kFreeJoint;
  if (const auto known = forbidding_.find(starts); known != forbidding_.end()) return known->second;
  const Expr* forbidden = regular::accepts_empty(starts) ? store_.without_empty(starts) : starts;
  const Initials initials = lexicon_.initials(starts);
  std::vector<LexemeId> barred;
  std::vector<LexemeId> hindered;
  spend(8 + lexicon_.size() / 8);
  for (LexemeId id = 0; id < lexicon_.size(); ++id) {
    if ((lexicon_[id].initials & initials).none()) continue;
    const Effect result = effect(forbidden, lexicon_[id]);
    if (result == Effect::bars) barred.push_back(id);
    if (result == Effect::hinders && lexicon_[id].is_text()) hindered.push_back(id);
  }
  return forbidding_[starts] = number({sets_.of(barred), sets_.of(hindered), forbidden});
}

Joints::Effect Joints::effect(const Expr* forbidden, const Lexeme& lexeme) {
  bool some_pass = false;
  bool some_fail = false;
  bool some_wait = false;
  const auto judge = [&](const Expr* rest) {
    (regular::accepts_empty(rest) ? some_fail : some_pass) = true;
    some_wait |=
        !regular::accepts_empty(rest) && (lexicon_.initials(rest) & lexeme.followers).any();
  };
  for (const std::string_view word : lexeme.words) {
    judge(lexicon_.after(forbidden, word, true));
    if (some_pass && some_fail) break;
  }
  // What is left of the lexeme's language and of the forbidden one.
  FlatSet<std::pair<const Expr*, const Expr*>> rests;
  if (lexeme.words.empty()) rests.insert({lexeme.language, forbidden});
  for (std::uint32_t i = 0; i < rests.size() && !some_wait && !(some_pass && some_fail); ++i) {
    if (i == kMostStatesToSplit) return Effect::hinders;
    const auto [own, rest] = rests[i];
    if (regular::accepts_empty(own)) judge(rest);
    for (const regular::Transition& move : store_.transitions(own)) {
      std::uint32_t watched = 0;
      for (const regular::Transition& other : store_.transitions(rest)) {
        spend();
        const std::uint32_t common = regular::count_common(*move.chars, *other.chars);
        if (common == 0) continue;
        watched += common;
        some_fail |= regular::accepts_empty(other.target);
        if (!regular::accepts_empty(other.target)) rests.insert({move.target, other.target});
      }
      some_pass = some_pass || watched == 0 || watched < move.chars->size();
    }
  }
  if (!some_pass) return Effect::bars;
  return some_fail || some_wait ? Effect::hinders : Effect::none;
}

Joints::Contest Joints::contest(const Lexeme& lexeme, const Joint& joint) {
  std::vector<const Expr*> winners;
  std::vector<const Expr*> others;
  std::vector<LexemeId> lists;
  std::size_t words = 0;
  for (const LexemeId rival : sets_[joint.rivals]) {
    if (const Expr* winning = lexicon_[rival].wins_with) {
      winners.push_back(winning);
    } else if (!lexicon_[rival].words.empty()) {
      lists.push_back(rival);
      words += lexicon_[rival].words.size();
    } else {
      others.push_back(lexicon_.language(rival));
    }
  }
  spend(sets_[joint.rivals].size());
  if (lexeme.words.empty() && words > kMostRivalWords) {
    lexeme.place.note(workspace_,
                      "too many strings compete with this terminal for it to give way to them");
  } else if (lexeme.words.empty()) {
    for (const LexemeId list : lists) others.push_back(lexicon_.language(list));
  }
  const auto any_of = [&](const std::vector<const Expr*>& options) {
    return options.empty() ? store_.nothing() : store_.either(options);
  };
  return {joint.forbidden != nullptr ? joint.forbidden : store_.nothing(), any_of(winners),
          any_of(others), std::move(lists)};
}

// The strings that complete a match from its rest and are within reach. They pass no state twice,
// other than by staying in it.
Joints::NearEnds Joints::near_ends(const Expr* rest, int depth) {
  const auto [number, is_new] = near_rests_.number(rest);
  if (!is_new) return near_ends_[number];
  near_ends_.push_back({store_.nothing(), false});
  const std::span<const regular::Transition> moves = store_.transitions(rest);
  spend(4 + moves.size());
  int width = 0;
  for (const regular::Transition& move : moves) {
    width += std::popcount(move.chars->ascii[0]) + std::popcount(move.chars->ascii[1]);
  }
  std::vector<const Expr*> options;
  const Expr* stay = store_.empty_string();
  bool are_all = true;
  for (const regular::Transition& move : moves) {
    const Expr* chars = store_.chars(move.chars);
    if (regular::accepts_empty(move.target)) {
      options.push_back(chars);
    } else if (width > kWideState || depth == 1) {
      are_all = false;
    } else if (move.target == rest) {
      stay = store_.repeat(chars, 0, regular::kUnbounded);
    } else {
      const NearEnds later = near_ends(move.target, depth - 1);
      options.push_back(store_.sequence(chars, later.strings));
      are_all &= later.are_all;
    }
  }
  return near_ends_[number] = {store_.sequence(stay, store_.either(options)), are_all};
}

// What the text after the lexeme must not start with, given what is left of the languages that ran
// beside it. Any "" in the result means nothing.
const Expr* Joints::forbidden_after(const Lexeme& lexeme, std::vector<const Expr*> rests,
                                    const Expr* others) {
  if (lexeme.not_before != nullptr) rests.push_back(lexeme.not_before);
  const auto is_harmless = [&](const Expr* rest) {
    return rest == store_.nothing() || (lexicon_.initials(rest) & lexeme.followers).none();
  };
  std::erase_if(rests, is_harmless);
  // Where it loses nothing, that form makes more demands equal.
  const auto simplest = [&](const Expr* rest) {
    const NearEnds ends = near_ends(rest, kRivalReach);
    return ends.are_all ? ends.strings : rest;
  };
  for (const Expr*& rest : rests) rest = simplest(rest);
  if (!is_harmless(others)) {
    const Expr* ends = near_ends(others, kRivalReach).strings;
    if (!is_harmless(ends)) rests.push_back(ends);
  }
  return rests.empty() ? store_.nothing() : simplest(store_.either(rests));
}

Reading Joints::read(LexemeId id, JointId joint) {
  const Lexeme& lexeme = lexicon_[id];
  const Joint demands = joints_[joint];
  if (demands.barred != IdSet::none) return {};
  if (!lexeme.is_text()) return {.exits = sets_.of({kFreeJoint})};
  const Contest beside = contest(lexeme, demands);
  return lexeme.words.empty() ? read_language(lexeme, beside) : read_words(id, beside);
}

Reading Joints::read_words(LexemeId id, const Contest& contest) {
  const Lexeme& lexeme = lexicon_[id];
  std::vector<LexemeId> lists = contest.lists;
  if (lexeme.words.size() > 1 && lexeme.followers.any()) lists.push_back(id);
  Reading reading;
  std::vector<const Expr*> demands;  // Of each word that is kept.
  FlatSet<const Expr*> distinct;
  const auto is_too_large = [&] {
    return distinct.size() > 8 && distinct.size() * lexeme.words.size() > kMostWordsTimesExits;
  };
  for (const std::string_view word : lexeme.words) {
    spend(1 + lists.size());
    const Expr* forbidden = lexicon_.after(contest.forbidden, word, true);
    const Expr* winners = lexicon_.after(contest.winners, word, true);
    if (regular::accepts_empty(forbidden) || regular::accepts_empty(winners)) continue;
    reading.words.emplace_back(word, kFreeJoint);
    if (lexeme.followers.none() || is_too_large()) continue;
    std::vector<const Expr*> rests = {forbidden, winners};
    const Expr* others = lexicon_.after(contest.others, word, false);
    for (const LexemeId list : lists) {
      const std::span<const std::string_view> words = lexicon_[list].words;
      auto other = std::upper_bound(words.begin(), words.end(), word);
      for (; other != words.end() && other->starts_with(word); ++other) {
        spend();
        std::size_t offset = word.size();
        if (!lexeme.followers[initial_of(read_utf8(*other, offset).value_or(0))]) continue;
        // Beside a rival for names, most keywords add nothing.
        const std::string_view rest = other->substr(word.size());
        const Expr* known = near_ends(others, kRivalReach).strings;
        if (!regular::accepts_empty(lexicon_.after(known, rest, true)))
          rests.push_back(store_.literal(rest));
      }
    }
    demands.push_back(forbidden_after(lexeme, std::move(rests), others));
    distinct.insert(demands.back());
  }
  if (is_too_large()) {
    give_up(lexeme, reading);
    return reading;
  }
  for (std::size_t i = 0; i < demands.size(); ++i) reading.words[i].second = forbidding(demands[i]);
  std::vector<JointId> exits;
  for (const auto& [word, exit] : reading.words) exits.push_back(exit);
  reading.exits = sets_.of(std::move(exits));
  return reading;
}

Reading Joints::read_language(const Lexeme& lexeme, const Contest& contest) {
  const Expr* nothing = store_.nothing();
  // A lazy lexeme shares a win with any that matches at the same place.
  const bool is_lazy = lexeme.end == Lexeme::End::first;
  const Expr* lost =
      is_lazy ? store_.sequence(contest.winners, store_.any_char()) : contest.winners;
  lost = store_.sequence(store_.either(contest.forbidden, lost), store_.anything());
  const bool is_alone =
      contest.winners == (is_lazy ? lexeme.wins_with : nothing) && contest.forbidden == nothing;
  Reading reading{.language = is_alone ? lexeme.language
                                       : store_.both(lexeme.language, store_.complement(lost))};
  if (store_.is_empty(reading.language)) return {};
  reading.exits = sets_.of({kFreeJoint});
  if (lexeme.end == Lexeme::End::anywhere || lexeme.followers.none()) return reading;
  if (is_lazy && contest.forbidden == nothing && lexeme.not_before == nullptr) return reading;

  const bool has_no_contest = is_alone && contest.others == nothing && lexeme.not_before == nullptr;
  if (has_no_contest && !may_take_follower(lexeme)) return reading;

  const bool is_exact = lexeme.end == Lexeme::End::longest && !lexeme.has_lazy_repeat;
  const Expr* longer =
      is_lazy ? nothing : store_.either(is_exact ? lexeme.language : nothing, contest.winners);
  const Expr* others =
      is_lazy || is_exact ? contest.others : store_.either(lexeme.language, contest.others);
  const Expr* endless = store_.truncate_counts(lexeme.language, kLongCount);
  if (endless != lexeme.language) {
    Reading rough;
    const Product::State start = {endless, contest.forbidden,
                                  store_.truncate_counts(longer, kLongCount),
                                  store_.truncate_counts(others, kLongCount)};
    if (sort_by_exit(lexeme, start, rough) && rough.exits == reading.exits) return reading;
  }
  if (!sort_by_exit(lexeme, {reading.language, contest.forbidden, longer, others}, reading)) {
    give_up(lexeme, reading);
  }
  return reading;
}

bool Joints::may_take_follower(const Lexeme& lexeme) {
  FlatSet<const Expr*> states;
  states.insert(store_.truncate_counts(lexeme.language, kLongCount));
  for (std::uint32_t i = 0; i < states.size(); ++i) {
    const Expr* state = states[i];
    const bool goes_on =
        regular::accepts_empty(state) && (lexicon_.initials(state) & lexeme.followers).any();
    if (goes_on || i == kMostStatesAlone) return true;
    for (const regular::Transition& move : store_.transitions(state)) {
      spend();
      states.insert(move.target);
    }
  }
  return false;
}

// `start` has the lexeme's strings, what is forbidden, its own longer matches and those of lazy
// rivals, and those of the other rivals. False if the automaton is too large.
bool Joints::sort_by_exit(const Lexeme& lexeme, const Product::State& start, Reading& reading) {
  Product product(store_, start, kMostStates);
  if (product.gave_up()) return false;
  std::vector<JointId> exit_of_state(product.size(), kNoExit);
  std::vector<JointId> exits;
  for (std::uint32_t i = 0; i < product.size(); ++i) {
    const auto [own, forbidden, longer, others] = product[i];
    if (!regular::accepts_empty(own)) continue;
    exit_of_state[i] = forbidding(forbidden_after(lexeme, {forbidden, longer}, others));
    exits.push_back(exit_of_state[i]);
  }
  reading.exits = sets_.of(std::move(exits));
  if (sets_[reading.exits].size() == 1) return true;
  if (product.size() > kMostStatesToSplit) return false;
  reading.automaton.emplace(std::move(product));
  reading.exit_of_state = std::move(exit_of_state);
  return true;
}

void Joints::give_up(const Lexeme& lexeme, Reading& reading) {
  reading.exits = sets_.of({kFreeJoint});
  lexeme.place.note(
      workspace_,
      "this terminal is too large to be held to its longest match, so it may end sooner");
}

const Expr* Joints::language(const Reading& reading, IdSet exits) {
  if (exits == reading.exits) return reading.language;
  std::vector<bool> chosen;
  for (const JointId exit : reading.exit_of_state) chosen.push_back(sets_.has(exits, exit));
  return reading.automaton->strings_to(chosen);
}

}  // namespace guideway::lark

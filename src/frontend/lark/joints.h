#pragma once

// All that a lexer does, as a finite automaton whose letters are lexemes.
//
// Its states are *joints*: what is asked of the text at a place between two lexemes. There, the
// text must not start with what would have made an earlier match longer, and the next lexeme must
// hold its own against the *rivals* that could be read in its place. A joint is known by what it
// does to each lexeme, so demands that come to the same are one joint.

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/lark/id_sets.h"
#include "frontend/lark/lexicon.h"
#include "grammar/workspace.h"
#include "regular/product.h"

namespace guideway::lark {

using JointId = std::uint32_t;
inline constexpr JointId kFreeJoint = 0;  // It asks nothing.

// The strings of a lexeme that one joint allows, sorted by the joints that they lead to.
struct Reading {
  IdSet exits = IdSet::none;
  std::vector<std::pair<std::string_view, JointId>> words = {};  // For a list.
  const regular::Expr* language = nullptr;
  // If a language has several exits: its automaton, and the exit of each accepting state.
  std::optional<regular::Product> automaton = {};
  std::vector<JointId> exit_of_state = {};
};

class Joints {
 public:
  Joints(grammar::Workspace& workspace, Lexicon& lexicon, IdSets& sets);

  // The same joint, where these lexemes too could be read next.
  JointId with_rivals(JointId joint, IdSet rivals);
  // All that the joint means for these lexemes, whose rivals are given too.
  JointId narrowed(JointId joint, IdSet lexemes, IdSet their_rivals);

  // The joint without the parts that mean nothing to text that starts with one of these.
  JointId before(JointId joint, const Initials& followers);

  // The joint must be narrowed to the lexeme. No exit has rivals.
  Reading read(LexemeId id, JointId joint);
  // The strings of a language that lead to the chosen exits.
  const regular::Expr* language(const Reading& reading, IdSet exits);

  // Whether a match of a lexeme's language could go on with what follows it. This is cheap enough
  // for terminals that are too large to sort by exit, and says yes where it is not.
  bool may_take_follower(const Lexeme& lexeme);

 private:
  struct Joint {
    bool operator==(const Joint&) const = default;
    std::uint64_t hash() const { return hash_of(barred, hindered, forbidden, rivals); }

    IdSet barred = IdSet::none;  // The lexemes that cannot come next.
    // Those that lose some strings to `forbidden`, or may end before it is settled.
    IdSet hindered = IdSet::none;
    const regular::Expr* forbidden = nullptr;  // Null if none is hindered. It lacks "".
    IdSet rivals = IdSet::none;
  };

  // What runs beside a lexeme's text. Each is nothing() if there is none.
  struct Contest {
    const regular::Expr* forbidden;
    const regular::Expr* winners;
    const regular::Expr* others;  // The greedy rivals. For a list, those that are lists are apart.
    std::vector<LexemeId> lists;
  };

  struct NearEnds {
    const regular::Expr* strings;
    bool are_all;  // Each string of the rest but "" starts with one of them.
  };

  enum class Effect : std::uint8_t { none, hinders, bars };

  JointId number(Joint joint);
  JointId forbidding(const regular::Expr* starts);
  Effect effect(const regular::Expr* forbidden, const Lexeme& lexeme);
  Contest contest(const Lexeme& lexeme, const Joint& joint);
  NearEnds near_ends(const regular::Expr* rest, int depth);
  const regular::Expr* forbidden_after(const Lexeme& lexeme,
                                       std::vector<const regular::Expr*> rests,
                                       const regular::Expr* others);
  Reading read_words(LexemeId id, const Contest& contest);
  Reading read_language(const Lexeme& lexeme, const Contest& contest);
  bool sort_by_exit(const Lexeme& lexeme, const regular::Product::State& start, Reading& reading);
  void give_up(const Lexeme& lexeme, Reading& reading);

  grammar::Workspace& workspace_;
  regular::Store& store_;
  Lexicon& lexicon_;
  IdSets& sets_;
  FlatSet<Joint> joints_;
  std::unordered_map<const regular::Expr*, JointId> forbidding_;
  FlatSet<const regular::Expr*> near_rests_;
  MeteredVector<NearEnds> near_ends_;  // By the numbers of those rests.
};

}  // namespace guideway::lark

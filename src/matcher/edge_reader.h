#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "index/index.h"
#include "matcher/barred_walk.h"
#include "matcher/thread.h"

namespace guideway::matcher {

// The tokens that go on from a place, in one word.
class Lead {
 public:
  explicit Lead(index::TrieCursor place, bool unsure = false)
      : id_(2 * place.id() + (unsure ? 1 : 0)) {}

  index::TrieCursor place() const { return index::TrieCursor::with_id(id_ / 2); }
  // Whether the way here rests on a guess at captured text.
  bool unsure() const { return (id_ & 1) != 0; }
  Lead unsure_if(bool condition) const { return Lead(place(), unsure() || condition); }

  std::uint64_t id() const { return id_; }
  auto operator<=>(const Lead&) const = default;

 private:
  std::uint64_t id_;
};

// Tokens as they are found: in any order, and perhaps more than once.
struct Haul {
  std::vector<index::TokenSet> sets;  // The index owns these.
  std::vector<TokenId> singles;       // Those that end inside words.
  std::vector<TokenId> suspects;      // Those that rest on a guess.

  void clear() {
    sets.clear();
    singles.clear();
    suspects.clear();
  }

  void add(const index::TokenSet& tokens, bool unsure, std::size_t mask_words);
};

// Finds the tokens that end inside one edge, and those that go on past it.
class EdgeReader {
 public:
  struct Exit {
    Lead lead;
    grammar::RuleState* next;
    std::uint32_t word;  // The word that was read, if any, which `next` has yet to see.
  };

  // What comes before and after the thread's own text.
  struct Setting {
    bool ends_output = false;  // Nothing follows the thread's rule.
    bool skips_space = false;  // Tokens that start with a space are left out.
  };

  void use(index::Index& index, grammar::Workspace& workspace) {
    index_ = &index;
    workspace_ = &workspace;
  }

  // Adds to the haul, and gives the exits, which last until the next call. It ignores the thread's
  // stack, and edges that read whole tokens.
  std::span<const Exit> read(Lead from, const Thread& thread, Setting setting, Haul& haul);

  // The state that the last sets were scanned with: the thread's own, less what is barred.
  const terminal::DfaState* scanned() const { return scanned_; }

 private:
  struct WordStep {
    index::TrieCursor place;
    grammar::LiteralCursor at;
  };

  void read_terminal(Lead from, const Thread& thread, Setting setting, Haul& haul);
  void read_words(Lead from, const Thread& thread, bool skips_space, Haul& haul);

  index::Index* index_ = nullptr;
  grammar::Workspace* workspace_ = nullptr;
  const terminal::DfaState* scanned_ = nullptr;
  std::vector<Exit> exits_;
  std::vector<WordStep> word_steps_;
  BarredWalk barred_;
};

}  // namespace guideway::matcher

#pragma once

#include <cstdint>
#include <vector>

#include "index/places.h"
#include "index/profile.h"
#include "index/token_sets.h"
#include "index/trie.h"
#include "terminal/store.h"

namespace guideway::index {

// What one terminal state makes of the tokens that go on from one place.
struct Findings {
  Selection inside;
  // Nodes whose bytes come right after an end of the terminal. Subtrees that are wholly inside may
  // be left out.
  std::vector<NodeId> exits;
  bool exits_complete = true;
  bool reaches_end = false;
};

// One walk of the trie beside a terminal. Profiles spare it most of a wide subtree, in two ways:
//  - If every token goes on with a plain string, the subtree is taken whole.
//  - Near the root, where a token's tail is nearly all that is left of it, a sieve takes the plain
//    tokens. The walk then goes only where a token stops being plain and may yet live.
class Walk {
 public:
  enum class Goal : std::uint8_t {
    tokens,  // Exits are found only if that costs nothing more.
    exits,
  };

  Walk(const Trie& trie, terminal::Store& terminals, Profiles& profiles, Goal goal)
      : trie_(trie), terminals_(terminals), profiles_(profiles), goal_(goal) {}

  Findings run(Place place, const terminal::State* state, const Places& places) &&;

 private:
  // The sieve that has taken a subtree's plain tokens, and where the others may live.
  struct Cover {
    Classes plain = 0;  // Zero where there is no sieve.
    Classes wanted = 0;
    std::uint8_t length = 0;
    bool open = false;

    bool settles(const Trie::Node& node) const {
      return ((node.below | bit(node.char_class)) & wanted) == 0 &&
             (!open || node.depth + node.height <= length);
    }
  };

  // Siblings still to visit, and the state before their bytes.
  struct Frame {
    NodeId next;
    NodeId end;
    const terminal::State* state;
    bool at_end;  // The terminal may end before them.
    Cover cover;
  };

  void visit_all(const Frame& frame);
  // Returns whether every token of the subtree is known to be inside.
  bool visit(const Trie::Node& node, const terminal::State* state, Cover cover);
  void descend(const Trie::Node& node, const terminal::State* state, const Cover& cover);
  const Profile* profile_at(const Trie::Node& node, const terminal::State* state);
  bool can_sieve(const Trie::Node& node, const Profile& profile) const;
  Cover sieve(const Trie::Node& node, const Profile& profile);

  const Trie& trie_;
  terminal::Store& terminals_;
  Profiles& profiles_;
  Goal goal_;
  Findings found_;
  std::vector<Frame> stack_;
  std::size_t visits_ = 0;
  // The latest profile looked up, which may be null.
  const regular::Expr* profiled_ = nullptr;
  const Profile* profile_ = nullptr;
};

}  // namespace guideway::index

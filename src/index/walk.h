#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "index/profile.h"
#include "index/token_sets.h"
#include "index/trie.h"
#include "index/trie_cursor.h"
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

  Findings run(TrieCursor place, const terminal::DfaState* state, const TrieCursors& places) &&;

 private:
  // The sieve that has taken a subtree's plain tokens.
  struct Cover {
    const Profile* profile = nullptr;  // Null where there is no sieve.
    std::uint8_t length = 0;           // Of its longest tokens.

    // Whether the terminal surely refuses every token under the node that the sieve left.
    bool settles(const Trie::Node& node) const {
      const Classes tall = node.depth + node.height > length ? profile->onward : 0;
      return ((node.below | bit(node.char_class)) & (profile->live | tall)) == 0;
    }
  };

  // Siblings still to visit, and the state before their bytes.
  struct Frame {
    NodeId next;
    NodeId end;
    const terminal::DfaState* state;
    Cover cover;
    bool at_end;  // The terminal may end before them.
  };

  void visit_all(NodeId first, NodeId end, const terminal::DfaState* start);
  void push(NodeId next, NodeId end, const terminal::DfaState* state, Cover cover, bool at_end);
  // The frame's first sibling that needs a visit and the state there, or else its end and null.
  std::pair<NodeId, const terminal::DfaState*> seek(const Frame& frame);
  // Takes what it can of the subtree, and sets the cover for the rest. False if there is no rest.
  bool visit(const Trie::Node& node, const terminal::DfaState* state, Cover& cover);
  bool takes_digits(const terminal::DfaState* state, int count);
  const Profile* profile_at(const Trie::Node& node, const terminal::DfaState* state);
  bool can_sieve(const Trie::Node& node, const Profile& profile) const;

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

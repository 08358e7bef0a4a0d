#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "index/class_summary.h"
#include "index/token_sets.h"
#include "index/trie.h"
#include "index/trie_cursor.h"
#include "support/work.h"
#include "terminal/store.h"

namespace guideway::index {

// What one terminal state makes of the tokens that go on from one cursor.
struct WalkResult {
  Selection inside;
  // Nodes whose bytes come right after an end of the terminal. Subtrees that are wholly inside may
  // be left out.
  std::vector<NodeId> exits;
  bool exits_complete = true;
  bool reaches_end = false;
  bool gave_up = false;  // Then the rest means nothing.
};

// One depth-first walk of the trie beside a terminal, which leaves a subtree where the terminal
// refuses a byte. For a state that takes most text, that alone would visit the whole trie. The
// state's ClassSummary spares most of it, in two ways:
//  - If every token of a subtree goes on with a plain string, the subtree is taken whole.
//  - Near the root, where a token's tail is nearly all that is left of it, the plain tokens of a
//    subtree are taken as a TokenSlice. The walk then enters only the nodes under which some token
//    has a `live` class, or is too long and has an `onward` one. The summary says that the terminal
//    refuses every other token that is not plain.
class TrieWalk {
 public:
  enum class Goal : std::uint8_t {
    tokens,  // Exits are found only if that costs nothing more.
    exits,
  };

  TrieWalk(const Trie& trie, terminal::Store& terminals, ClassSummaries& summaries, Goal goal,
           std::size_t most_visits = kAnyWork)
      : trie_(trie),
        terminals_(terminals),
        summaries_(summaries),
        goal_(goal),
        most_visits_(most_visits) {}

  WalkResult run(TrieCursor cursor, const terminal::DfaState* state, const TrieCursors& cursors) &&;

 private:
  // The slice that has already taken the plain tokens of the subtree being walked.
  struct ActiveSlice {
    const ClassSummary* summary = nullptr;  // Null where there is no slice.
    std::uint8_t length = 0;                // Of its longest tokens.

    // Whether the terminal surely refuses every token under the node that the slice left.
    bool settles(const Trie::Node& node) const {
      const Classes tall = node.depth + node.height > length ? summary->onward : 0;
      return ((node.below | bit(node.char_class)) & (summary->live | tall)) == 0;
    }
  };

  // Siblings still to visit, and the state before their bytes.
  struct Frame {
    NodeId next;
    NodeId end;
    const terminal::DfaState* state;
    ActiveSlice active;
    bool at_end;  // The terminal may end before them.
  };

  void visit_all(NodeId first, NodeId end, const terminal::DfaState* start);
  void walk_quote(NodeId id, const terminal::DfaState& state, bool may_exit);
  void push(NodeId next, NodeId end, const terminal::DfaState* state, ActiveSlice active,
            bool at_end);
  // The frame's first sibling that needs a visit and the state there, or else its end and null.
  std::pair<NodeId, const terminal::DfaState*> seek(const Frame& frame);
  // Takes what it can of the subtree, and sets `active` for the rest. False if there is no rest.
  bool visit(const Trie::Node& node, const terminal::DfaState* state, ActiveSlice& active);
  bool takes_digits(const terminal::DfaState* state, int count);
  const ClassSummary* summary_at(const Trie::Node& node, const terminal::DfaState* state);
  bool can_slice(const Trie::Node& node, const ClassSummary& summary) const;

  const Trie& trie_;
  terminal::Store& terminals_;
  ClassSummaries& summaries_;
  Goal goal_;
  std::size_t most_visits_;
  WalkResult found_;
  std::vector<Frame> stack_;
  std::size_t visits_ = 0;
  // The latest summary looked up, which may be null.
  const regular::Expr* summarised_ = nullptr;
  const ClassSummary* summary_ = nullptr;
};

}  // namespace guideway::index

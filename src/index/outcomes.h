#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "index/token_sets.h"
#include "index/trie_cursor.h"
#include "terminal/store.h"

// Two ways to work out Index::outcomes(), which give the same groups in different orders.
namespace guideway::index {

// Those of an entry's own tokens that leave the terminal in one state.
struct Outcome {
  const terminal::DfaState* state;
  TokenSet tokens;
};

// The terminal's state, and the divider's or null.
using DividedState = std::pair<const terminal::DfaState*, const terminal::DfaState*>;

// It visits only the nodes that the terminal takes.
std::vector<Outcome> walk_outcomes(TrieCursors& cursors, terminal::Store& terminals, TokenSets& token_sets, TrieCursor cursor, DividedState start);

// From the root, it passes over all nodes in their order in memory, with a table lookup for each
// and hardly a branch. Nothing if it meets too many states for such a table.
std::optional<std::vector<Outcome>> sweep_outcomes(const VocabularyTables& tables, terminal::Store& terminals, TokenSets& token_sets, DividedState start);

}  // namespace guideway::index

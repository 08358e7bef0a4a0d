#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "index/token_sets.h"
#include "index/trie_cursor.h"
#include "terminal/store.h"

namespace guideway::index {

// Those of an entry's own tokens that leave the terminal in one state.
struct Outcome {
  const terminal::DfaState* state;
  TokenSet tokens;
};

// The terminal's state, and the divider's or null.
using DividedState = std::pair<const terminal::DfaState*, const terminal::DfaState*>;

// The first is null if the terminal refuses the byte.
inline DividedState after_byte(terminal::Store& terminals, DividedState before, std::uint8_t byte) {
  const terminal::DfaState* state = terminals.next(before.first, byte);
  if (state == nullptr || before.second == nullptr) return {state, nullptr};
  return {state, terminals.next(before.second, byte)};
}

// Works out Index::outcomes(). It visits only the nodes that the terminal takes.
std::vector<Outcome> walk_outcomes(TrieCursors& cursors, terminal::Store& terminals,
                                   TokenSets& token_sets, TrieCursor cursor, DividedState start);

}  // namespace guideway::index

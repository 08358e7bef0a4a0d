#pragma once

#include <vector>

#include "grammar/rule_state.h"
#include "grammar/word_filter.h"
#include "guideway/constraint.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "terminal/store.h"

namespace guideway::grammar {

// What a frontend builds one constraint with. It lives as long as the states do. The arena and the
// notes are the constraint's own; the stores are shared with the Compiler's other constraints.
//
// A frontend is a function from a Workspace and a source to a start RuleState. It throws
// unsatisfiable rather than return a state with no output, and copies into the arena any text that
// it keeps.
struct Workspace {
  Arena& arena;
  regular::Store& expressions;
  number::Store& numbers;
  terminal::Store& terminals;
  const Vocabulary& vocabulary;
  const Limits& limits;
  std::vector<Unenforced> unenforced = {};
  const WordFilter* filter = nullptr;  // What the whole output must also pass.
  void* note = nullptr;                // The planner's own.

  // A state with these edges, from which the rule cannot end.
  RuleState* state(std::initializer_list<Edge> edges) {
    return arena.make<FixedState>(RuleState::Body{.edges = arena.copy(edges)});
  }

  // A state at which the rule must end.
  RuleState* final_state() {
    return arena.make<FixedState>(RuleState::Body{.edges = {}, .accepting = true});
  }
};

}  // namespace guideway::grammar

#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "grammar/rule_state.h"
#include "grammar/token_symbols.h"
#include "guideway/constraint.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "terminal/store.h"

namespace guideway::grammar {

// Words that must not occur anywhere in the output.
struct Ban {
  std::vector<std::u32string> words;  // None is empty.
  // For each character of the words that has any, the others that count as the same.
  std::unordered_map<char32_t, std::u32string> variants;
  // What words are made of, sorted, if only whole words are banned.
  std::vector<regular::CharRange> word_characters;
};

// What a frontend builds one constraint with. It lives as long as the states do. The arena is the
// constraint's own, under its program's lock. The stores are shared with the Compiler's other
// constraints, and lock themselves.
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
  std::uint32_t max_token_bytes = regular::kUnbounded;  // No token is longer.
  std::vector<Unenforced> unenforced = {};
  std::optional<Ban> ban = {};  // It is set before any state is made.
  TokenSymbols symbols = {};    // They are all known once the frontend has returned.
  std::uint32_t clips = 0;      // How many the grammar has.
  bool marks_clips = false;     // The grammar is being built for captures, and not for masks.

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

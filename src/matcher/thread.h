#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "grammar/rule_state.h"
#include "matcher/barred_cursor.h"
#include "support/hash.h"

namespace guideway::matcher {

struct Stack;

// A state in a rule, and what follows when the rule ends.
struct Point {
  grammar::RuleState* state;  // Null past the end of the output.
  const Stack* stack;
  std::uint32_t word = grammar::kNoLiteral;  // The word just read, if `state` has yet to see it.

  auto operator<=>(const Point&) const = default;
};

// Every point to which a rule may return. All the calls of one rule at one position share a Stack,
// so stacks form a graph that grows polynomially, and left recursion is a cycle in it. Stacks are
// interned: equal ones are one pointer, wherever in an output they arise.
struct Stack {
  std::span<const Point> returns;

  bool ends_output() const { return returns.size() == 1 && returns.front().state == nullptr; }
};

// An edge that has been read in part.
struct Thread {
  const grammar::Edge* edge;
  const Stack* stack;
  const terminal::DfaState* terminal = nullptr;  // Null unless the edge reads a terminal.
  BarredCursor words = {};                       // In the edge's words, whether barred or offered.
  std::uint32_t tokens = 0;                      // How many it has read, if the edge limits them.
  bool speculative = false;  // It comes of a speculative state. Only a survey meets those.

  auto operator<=>(const Thread&) const = default;

  std::uint64_t hash() const {
    return hash_of(edge, stack, terminal, words.at.node, words.at.offset, words.escape + tokens);
  }
};

// Whether a thread in a terminal can still reach a string that its edge does not bar.
inline bool is_unbarred(terminal::Store& terminals, const Thread& thread) {
  if (!thread.words.at) return true;
  if (thread.edge->open_ended) return !thread.words.at.at_literal();
  return has_unbarred_end(terminals, thread.terminal, thread.words);
}

// Whether a words edge offers any word at or below the cursor.
inline bool offers_below(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return edge.enabled == nullptr ||
         edge.enabled->has_any(at.node->first_literal, at.node->end_literal);
}

// The same, if it did one byte earlier. Inside a label, the words below do not change.
inline bool still_offers(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return at.offset > 1 || offers_below(edge, at);
}

// Whether a words edge offers the word that ends at the cursor.
inline bool offers(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return at.at_literal() && (edge.enabled == nullptr || edge.enabled->has(at.node->first_literal));
}

// Whether a words edge offers a word that goes on past the cursor.
inline bool offers_longer(const grammar::Edge& edge, grammar::LiteralCursor at) {
  if (!at.at_literal()) return true;
  return at.continues() &&
         (edge.enabled == nullptr ||
          edge.enabled->has_any(at.node->first_literal + 1, at.node->end_literal));
}

// Whether the edge has any text but the empty string.
inline bool reads_text(const grammar::Edge& edge) {
  if (edge.kind == grammar::Edge::Kind::terminal) return edge.terminal->continues();
  return edge.kind == grammar::Edge::Kind::literals && offers_longer(edge, {edge.words});
}

// Where the edge leads without reading or calling. Null if nowhere.
inline grammar::RuleState* after_nothing(const grammar::Edge& edge) {
  using Kind = grammar::Edge::Kind;
  if (edge.kind == Kind::literals && offers(edge, {edge.words})) return edge.next->after_literal(0);
  const bool is_empty = edge.kind == Kind::terminal && edge.terminal->accepting();
  return is_empty || edge.kind == Kind::skip ? edge.next : nullptr;
}

inline grammar::RuleState* after_literal(grammar::RuleState* state, std::uint32_t word) {
  return word != grammar::kNoLiteral ? state->after_literal(word) : state;
}

inline Thread thread_at_start(const grammar::Edge& edge, const Stack* stack = nullptr,
                              bool speculative = false) {
  return {&edge, stack, edge.terminal, {{edge.words}}, 0, speculative};
}

// All that may be read next from some points, once every call and return has been followed.
struct Closure {
  std::span<const Point> points;  // Sorted: its identity.
  std::span<const Thread> threads;
  bool complete = false;  // The output may end here.
  bool reads_tokens = false;
};

}  // namespace guideway::matcher

#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>

#include "grammar/exclusion_cursor.h"
#include "grammar/rule_state.h"
#include "support/hash.h"

// The pieces that parser states are made of. parser/parser.h describes the design.
namespace guideway::parser {

struct GssNode;

// A configuration: a state in a rule, and what follows when the rule ends.
struct Config {
  grammar::RuleState* state;  // Null past the end of the output.
  const GssNode* stack;
  std::uint32_t literal = grammar::kNoLiteral;  // The one just read, if `state` has yet to see it.

  auto operator<=>(const Config&) const = default;
  std::uint64_t hash() const { return hash_of(state, stack, literal); }
};

// A node of the graph-structured stack: every configuration to which a rule may return. All the
// calls of one rule at one offset share a node, so the graph grows polynomially, and left recursion
// is a cycle in it. Nodes are interned: equal ones are one pointer, wherever they arise.
struct GssNode {
  std::span<const Config> returns;

  bool ends_output() const { return returns.size() == 1 && returns.front().state == nullptr; }
};

// An edge that is being read.
struct ScanItem {
  const grammar::Edge* edge;
  const GssNode* stack;
  const terminal::DfaState* terminal = nullptr;  // Null unless the edge reads a terminal.
  grammar::ExclusionCursor cursor = {};          // In the edge's literals, excluded or offered.
  std::uint32_t tokens = 0;                      // How many it has read, if the edge limits them.
  bool guessed = false;      // All of it rests on a grammar::Guess: its edge's, or a caller's.
  std::uint32_t banked = 0;  // Only during a step. See parser/counters.h.

  void count_token() { tokens += edge->max_tokens != 0 ? 1 : 0; }
  // To finish a character may take a token for each byte.
  bool is_out_of_tokens() const {
    return edge->max_tokens != 0 &&
           edge->max_tokens - tokens < std::max<std::uint32_t>(1, terminal->decoder().digits);
  }

  auto operator<=>(const ScanItem&) const = default;
  std::uint64_t hash() const {
    return hash_of(edge, stack, terminal, cursor.at.node, cursor.at.offset, cursor.escape + tokens);
  }
};

// All that may be read next from some configurations, once every call and return has been followed.
struct Closure {
  std::span<const Config> configs;  // Sorted: its identity.
  std::span<const ScanItem> items;
  std::span<const ScanItem> spellings;  // Of the markers among the items.
  bool complete = false;                // The output may end here.
  bool reads_tokens = false;

  // Whether an edge that may start here lists the token. A negated set lists none.
  bool lists(TokenId token) const {
    return reads_tokens && std::ranges::any_of(items, [&](const ScanItem& item) {
             return item.edge->tokens != nullptr && item.edge->tokens->lists(token);
           });
  }
};

inline ScanItem item_at_start(const grammar::Edge& edge, const GssNode* stack = nullptr,
                              bool guessed = false) {
  return {
      &edge, stack,  edge.terminal, {{edge.terminal != nullptr ? edge.excluded : edge.literals}},
      0,     guessed};
}

// Whether an item in a terminal can still reach a string that its edge does not exclude.
inline bool avoids_exclusions(terminal::Store& terminals, const ScanItem& item) {
  if (!item.cursor.at) return true;
  if (item.edge->exclusions_end != 0) return !item.cursor.at.at_literal();
  return item.cursor.has_way_out(terminals, item.terminal);
}

// Whether a literals edge offers any literal at or below the cursor.
inline bool offers_below(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return edge.enabled == nullptr ||
         edge.enabled->has_any(at.node->first_literal, at.node->end_literal);
}

// The same, if it did one byte earlier. Inside a label, the literals below do not change.
inline bool still_offers(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return at.offset > 1 || offers_below(edge, at);
}

// Whether a literals edge offers the literal that ends at the cursor.
inline bool offers(const grammar::Edge& edge, grammar::LiteralCursor at) {
  return at.at_literal() && (edge.enabled == nullptr || edge.enabled->has(at.node->first_literal));
}

// Whether a literals edge offers a literal that goes on past the cursor.
inline bool offers_longer(const grammar::Edge& edge, grammar::LiteralCursor at) {
  if (!at.at_literal()) return true;
  return at.continues() &&
         (edge.enabled == nullptr ||
          edge.enabled->has_any(at.node->first_literal + 1, at.node->end_literal));
}

// Whether the edge has any text but the empty string.
inline bool reads_text(const grammar::Edge& edge) {
  if (edge.kind == grammar::Edge::Kind::terminal) return edge.terminal->continues();
  return edge.kind == grammar::Edge::Kind::literals && offers_longer(edge, {edge.literals});
}

// The last two need the program's lock.

// Where the edge leads without reading or calling. Null if nowhere.
inline grammar::RuleState* after_nothing(const grammar::Edge& edge) {
  using Kind = grammar::Edge::Kind;
  if (edge.kind == Kind::literals && offers(edge, {edge.literals})) {
    return edge.next->after_literal(0);
  }
  const bool is_empty = edge.kind == Kind::terminal && edge.terminal->accepting();
  return is_empty || edge.kind == Kind::skip ? edge.next : nullptr;
}

inline grammar::RuleState* after_literal(grammar::RuleState* state, std::uint32_t literal) {
  return literal != grammar::kNoLiteral ? state->after_literal(literal) : state;
}

}  // namespace guideway::parser

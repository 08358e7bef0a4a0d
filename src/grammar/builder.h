#pragma once

// Puts a context-free grammar together from expressions, and lowers it to RuleStates. The frontends
// for regular expressions, EBNF, Lark, choices and compositions all build with it.
//
// The language is exactly the one written, whatever its recursion and ambiguity. A frontend does
// not say what the terminals are: the parser lets a terminal end wherever it accepts, with no rule
// of longest match, so any regular part of a grammar can become one terminal without changing the
// language. The builder makes that choice, and it affects only speed.
//
// finish() runs these passes over the graph of nodes (builder_graph.h):
//
//   1. It finds the nodes that have a string, and drops the rest. Every state that it then makes
//      can reach an end, which is what RuleState requires.
//   2. It turns recursion at either end of a rule into loops (builder_recursion.cc), and merges
//      levels of operator precedence (builder_operators.cc). Both leave the parser fewer calls.
//      It drops the options that add only ambiguity (builder_absorption.cc).
//   3. It chooses which nodes are terminals or tries of literals (builder_terminals.cc).
//   4. It makes the start state (builder_states.cc). The other states, and all terminals, are made
//      when the matcher first reaches them.
//
// Memory. Nodes and states lie in the workspace's arena, so they outlive the Builder, which is
// needed only until finish() returns. The builder copies any text or list that it is given.
//
// Threads. Nothing here takes a lock. A program's grammar is built, and its states are expanded,
// under that program's lock. The shared stores of expressions and terminals have their own.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "grammar/builder_graph.h"
#include "grammar/workspace.h"

namespace guideway::grammar {

// A control token's name in a text.
struct ControlName {
  std::size_t offset;
  std::size_t size;
  TokenId token;
};
// The first that the text has in whole characters, and the longest at that place.
std::optional<ControlName> find_control_name(const Vocabulary& vocabulary, std::string_view text);

// A node may be used any number of times, but only with the builder that made it.
class Builder {
 public:
  explicit Builder(Workspace& workspace) : workspace_(workspace), graph_(workspace.arena) {}

  // The text must be UTF-8.
  Node* literal(std::string_view text);
  // The same, where the name of a control token, spelled whole, stands for that token too.
  Node* marked_literal(std::string_view text);
  // Any one of the texts, which may come in any order and repeat.
  Node* literals(std::span<const std::string_view> texts);
  // One character from the ranges, or one outside them.
  Node* chars(std::span<const regular::CharRange> ranges, bool negated = false);
  // A regular language, as UTF-8. Its lookaround and anchors see no text but its own.
  Node* text(const regular::Expr* language);
  // The same, as a terminal of its own, so that its states are the same whatever is around it.
  // `max_tokens` is as on an Edge.
  Node* free_text(const regular::Expr* language, std::uint32_t max_tokens = 0);
  // One of these tokens, or one token with text that is none of them. The ids may come in any
  // order, and must be in the vocabulary. Unless negated, they become TokenSymbols.
  Node* tokens(std::span<const TokenId> ids, bool negated = false);
  // The token alone, though Matcher::accept_text() takes the spelling too. It is no symbol, so
  // elsewhere it may still be text.
  Node* marker(TokenId token, std::string_view spelling);
  // What another frontend compiled in the same workspace. If that accepts the empty string, a
  // counted repeat of it costs the matcher time in proportion to the count.
  Node* embed(RuleState* start);

  Node* sequence(std::span<Node* const> parts);
  Node* sequence(Node* first, Node* second);
  Node* choice(std::span<Node* const> options);
  // `min` is at most `max`, which may be regular::kUnbounded.
  Node* repeat(Node* body, std::uint32_t min, std::uint32_t max);

  // The body, whose text Matcher::captures() returns. It changes no mask, and costs masks nothing.
  Node* capture(const Clip& clip, Node* body);
  Node* capture(std::string_view name, Node* body) { return capture(Clip{name}, body); }

  // A node that can be used before its meaning is known. Until define(), it has no strings.
  Node* rule();
  void define(Node* rule, Node* body);

  // The next two look into a node, so all the rules that it uses must have been defined.

  // Is called with each rule before its body is looked at, and may define it anew.
  using RuleVisitor = std::function<bool(Node* rule)>;
  // The node's strings. Null if it reads tokens, recurses other than at its end or is very large,
  // or if the visitor refuses a rule. A marked literal counts as its spelling.
  const regular::Expr* language(Node* node, const RuleVisitor& may_enter);
  // If the node is a run of single tokens: that run, ended as soon as may be after `count` of them.
  // Otherwise null.
  Node* first_tokens(Node* node, std::uint32_t count);

  // The start state of `root`. Throws unsatisfiable if it has no strings. Call it once, last.
  RuleState* finish(Node* root);
  // In place of finish(): only its first two passes, for a frontend that then reads the graph.
  void trim(Node* root);

 private:
  void note_symbols(Node* root);

  Workspace& workspace_;
  Graph graph_;
  bool has_symbols_ = false;
};

}  // namespace guideway::grammar

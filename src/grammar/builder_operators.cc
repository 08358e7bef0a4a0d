#include <algorithm>
#include <vector>

#include "grammar/builder_graph.h"

// Precedence shapes the parse tree, not the language: if X = Y (S Y)* and Y = Z (T Z)*, then
// X = Z ((S | T) Z)*. After an operand the matcher then follows one rule instead of one a level.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;
using Parts = std::span<Node* const>;

// If the rule is `operand (separator operand)*`, returns the operand and appends the separators.
Node* match_list(const Node& rule, std::vector<Parts>& separators) {
  if (rule.kind != Kind::rule) return nullptr;
  const Node& body = *rule.parts.front();
  if (body.kind != Kind::sequence || body.parts.size() != 2) return nullptr;
  Node* operand = body.parts.front();
  const Node& loop = *body.parts.back();
  if (!loop.is_loop() || loop.min != 0) return nullptr;
  const Node& round = *loop.parts.front();
  for (const Node* option : round.kind == Kind::choice ? round.parts : loop.parts) {
    spend();
    if (option->kind != Kind::sequence || option->parts.back() != operand) return nullptr;
    separators.emplace_back(option->parts.first(option->parts.size() - 1));
  }
  return operand;
}

// Takes the node that they all start with, or end with, off the separators. None is left empty.
Node* take_common(std::vector<Parts>& separators, bool at_front) {
  spend(separators.size());
  const auto outer = [&](Parts parts) { return at_front ? parts.front() : parts.back(); };
  Node* common = outer(separators.front());
  const auto has_it = [&](Parts parts) { return parts.size() > 1 && outer(parts) == common; };
  if (!std::ranges::all_of(separators, has_it)) return nullptr;
  for (Parts& parts : separators) parts = parts.subspan(at_front ? 1 : 0, parts.size() - 1);
  return common;
}

}  // namespace

void merge_operator_levels(Graph& graph, Node& rule) {
  std::vector<Parts> separators;
  const Node* level_below = match_list(rule, separators);
  Node* operand = level_below != nullptr ? match_list(*level_below, separators) : nullptr;
  if (operand == nullptr) return;

  std::vector<Node*> round;
  while (Node* common = take_common(separators, true)) round.push_back(common);
  std::vector<Node*> backwards = {operand};
  while (Node* common = take_common(separators, false)) backwards.push_back(common);
  std::vector<Node*> options;
  options.reserve(separators.size());
  for (const Parts parts : separators) {
    options.push_back(parts.size() == 1 ? parts.front() : graph.make(Kind::sequence, parts));
  }
  round.push_back(graph.make(Kind::choice, options));
  round.insert(round.end(), backwards.rbegin(), backwards.rend());

  Node* loop = graph.make_repeat(graph.make(Kind::sequence, round), 0, regular::kUnbounded);
  rule.parts.front() = graph.make(Kind::sequence, {operand, loop});
}

}  // namespace guideway::grammar

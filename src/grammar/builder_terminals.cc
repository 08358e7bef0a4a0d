#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "grammar/builder_graph.h"

// Any regular part of a grammar could be one terminal. A terminal saves the parser steps, but each
// new state inside a wide loop costs a walk of the vocabulary, and what follows a loop in its
// terminal is part of those states. So loops are folded whole, a wide loop takes in its
// surroundings only if no other place could share its states, and literals stay in tries.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;
using Form = Node::Form;

// Bounds on one terminal. They also bound all recursion over its nodes.
constexpr std::size_t kMaxDepth = 24;
constexpr std::size_t kMaxWeight = 1024;
constexpr std::size_t kMaxNestedWideLoops = 3;
// A repeat of at most this many is not worth calling a loop.
constexpr std::uint32_t kFewRepeats = 4;
// Counts that are further off than a token is long share their index entries. A terminal also
// merges the counts of text that can be split in many ways, where the parser would keep each.
constexpr std::uint32_t kManyRepeats = 128;

bool is_literal(const Node* node) { return node->kind == Kind::literal; }
bool is_loop_free(const Node* node) {
  return node->measure.regular && node->measure.wide_loops == 0;
}

Measure measure(const Node& node) {
  if (node.kind == Kind::text) return node.measure;
  if (node.kind == Kind::tokens || node.kind == Kind::embedded) return {};
  Measure result = {.regular = true};
  std::size_t weight = 1 + node.literal.size();
  for (const Node* part : node.parts) {
    // A part that leads back to this node has not been measured, and so is not regular.
    const Measure& inner = part->measure;
    weight += inner.weight;
    if (!inner.regular || inner.depth == kMaxDepth || weight > kMaxWeight) return {};
    result.wide |= inner.wide;
    result.shares_loop |= inner.shares_loop || (inner.wide_loops > 0 && part->uses > 1);
    result.depth = std::max(result.depth, static_cast<std::uint8_t>(inner.depth + 1));
    result.wide_loops += inner.wide_loops;
  }
  if (weight > kMaxWeight) return {};
  result.weight = static_cast<std::uint16_t>(weight);
  if (node.kind == Kind::repeat && node.max > kFewRepeats && result.wide) {
    result.wide_loops = std::max<std::uint16_t>(result.wide_loops, 1);
  }
  return result;
}

bool pays_as_terminal(const Node& node) {
  const Measure& whole = node.measure;
  if (!whole.regular) return false;
  if (whole.wide_loops == 0) return true;
  // Each option that overlaps a wide loop would make new wide states.
  if (node.kind == Kind::choice) return false;
  if (node.kind == Kind::repeat && node.max > kManyRepeats)
    return whole.wide_loops <= kMaxNestedWideLoops;
  // So would each count of a short repeat.
  if (node.is_counter()) return is_loop_free(node.parts.front());
  return whole.wide_loops == 1 && !whole.shares_loop &&
         std::ranges::all_of(node.parts,
                             [](const Node* part) { return part->form != Form::parts; });
}

void choose_form(Node& node) {
  node.measure = measure(node);
  if (is_literal(&node) ||
      (node.kind == Kind::choice && std::ranges::all_of(node.parts, is_literal))) {
    node.form = Form::literals;
  } else if (node.kind == Kind::text || pays_as_terminal(node)) {
    node.form = Form::terminal;
  }
}

// The first node on from `node` that is not a rule.
Node* skip_rules(Node* node) {
  Node* body = node;
  while (body->kind == Kind::rule) body = body->parts.front();
  while (node != body) node = std::exchange(node->parts.front(), body);
  return body;
}

// Gathers the parts of a node that is not a terminal into fewer, larger ones.
class Regrouper {
 public:
  explicit Regrouper(Graph& graph) : graph_(graph) {}

  void regroup(Node& node) {
    if (node.kind == Kind::sequence) regroup_sequence(node);
    if (node.kind == Kind::choice) regroup_choice(node);
  }

  // In (A | B)*, with A much like a class, the parser would take a step for each character.
  // A* (B A*)* has it take one for each run.
  void hoist_runs(Node& loop) {
    const Node& body = *loop.parts.front();
    if (body.kind != Kind::choice || body.form != Form::parts) return;
    std::vector<Node*> units;
    std::vector<Node*> others;
    for (Node* option : body.parts) {
      const bool runs =
          is_loop_free(option) || (option->is_loop() && option->form == Form::terminal);
      (runs ? units : others).push_back(option);
    }
    if (units.empty() || others.empty()) return;
    Node* unit = added_choice(units);
    Node* run = added(graph_.make_repeat(unit, 0, regular::kUnbounded));
    if (run->form != Form::terminal) return;
    Node* other = added_choice(others);
    Node* step = added(graph_.make(Kind::sequence, {other, run}));
    Node* first = run;
    if (loop.min == 1) {
      Node* nonempty_run = added(graph_.make_repeat(unit, 1, regular::kUnbounded));
      first = added(graph_.make(Kind::choice, {nonempty_run, step}));
    }
    Node* steps = added(graph_.make_repeat(step, 0, regular::kUnbounded));
    loop.parts = added(graph_.make(Kind::sequence, {first, steps}))->parts;
    loop.kind = Kind::sequence;
  }

 private:
  void regroup_sequence(Node& node) {
    std::size_t kept = 0;
    for (std::size_t first = 0; first < node.parts.size();) {
      const std::size_t count = std::max<std::size_t>(1, fitting(node.parts.subspan(first)));
      node.parts[kept++] = merged(Kind::sequence, node.parts.subspan(first, count));
      first += count;
    }
    node.parts = node.parts.first(kept);
  }

  void regroup_choice(Node& node) {
    merge_options(node, is_literal);
    merge_options(node, is_loop_free);
  }

  // Leaves the choice as it is if the options that match would not make one edge.
  void merge_options(Node& node, bool (*matches)(const Node*)) {
    group_.clear();
    std::ranges::copy_if(node.parts, std::back_inserter(group_), matches);
    if (group_.size() < 2 || (matches != is_literal && fitting(group_) < group_.size())) return;
    const auto end = std::remove_if(node.parts.begin(), node.parts.end(), matches);
    *end = merged(Kind::choice, group_);
    node.parts = {node.parts.begin(), end + 1};
  }

  // How many of the first parts fit in one terminal that has no wide loop.
  static std::size_t fitting(std::span<Node* const> parts) {
    std::size_t count = 0;
    for (std::size_t weight = 1; count < parts.size(); ++count) {
      const Node* part = parts[count];
      weight += part->measure.weight;
      if (!is_loop_free(part) || part->measure.depth == kMaxDepth || weight > kMaxWeight) break;
    }
    return count;
  }

  // A node that takes over its parent's uses of the parts.
  Node* merged(Kind kind, std::span<Node* const> parts) {
    if (parts.size() == 1) return parts.front();
    Node* node = graph_.make(kind, parts);
    node->uses = 1;
    choose_form(*node);
    return node;
  }

  // A node that is one more use of each part.
  static Node* added(Node* node) {
    for (Node* part : node->parts) ++part->uses;
    choose_form(*node);
    return node;
  }

  Node* added_choice(std::span<Node* const> options) {
    return options.size() == 1 ? options.front() : added(graph_.make(Kind::choice, options));
  }

  Graph& graph_;
  std::vector<Node*> group_;
};

std::size_t needed_for_empty_string(const Node& node) {
  if (node.kind == Kind::literal) return node.literal.empty() ? 0 : 1;
  if (node.kind == Kind::text) return regular::accepts_empty(node.language) ? 0 : 1;
  if (node.kind == Kind::sequence) return node.parts.size();
  return node.kind == Kind::repeat && node.min == 0 ? 0 : 1;
}

std::size_t needed_for_nonempty_string(const Node& node) {
  if (node.kind == Kind::literal) return node.literal.empty() ? 1 : 0;
  if (node.kind == Kind::text) return node.has_nonempty ? 0 : 1;
  return node.kind == Kind::tokens || node.kind == Kind::embedded ? 0 : 1;
}

}  // namespace

Node* choose_terminals(Graph& graph, Node* root) {
  root = skip_rules(root);
  root->uses = 1;
  std::vector<Node*> order;
  const auto count_uses = [](Node& node) {
    for (Node*& part : node.parts) {
      part = skip_rules(part);
      ++part->uses;
    }
  };
  graph.walk(root, count_uses, [&](Node& node) { order.push_back(&node); });

  for (Node* node : order) choose_form(*node);
  std::erase_if(order, [](const Node* node) { return node->form != Form::parts; });
  Regrouper regrouper(graph);
  for (Node* node : order) regrouper.regroup(*node);
  for (Node* node : order) {
    if (node->is_loop()) regrouper.hoist_runs(*node);
  }

  if (std::ranges::any_of(order, &Node::is_counter)) {
    graph.propagate(&Node::nullable, needed_for_empty_string);
    graph.propagate(&Node::has_nonempty, needed_for_nonempty_string);
  }
  return root;
}

}  // namespace guideway::grammar

#include <algorithm>
#include <vector>

#include "grammar/builder_graph.h"

// Recursion at an end of a rule is a loop: R = R A | B is B A*, and R = A R | B is A* B, even where
// A and B use R. Rules are solved innermost first, and a split looks through the ones that are
// done, so rules that call each other in turn become loops too. R = R S R | B is B (S B)*, which
// takes the ambiguity out of operators written without precedence.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;

enum class End { left, right };

// Stopping a split early is always correct, and keeps the whole pass linear.
constexpr int kSplitDepth = 24;
constexpr std::size_t kSplitVisits = 192;

bool all_finite_state(std::span<Node* const> parts) {
  return std::ranges::all_of(parts, &Node::finite_state);
}

// Turns the recursion at the ends of one rule into loops.
class LoopFinder {
 public:
  LoopFinder(Graph& graph, Node& rule) : graph_(graph), rule_(rule) {}

  void rewrite() {
    const Split left = split_at(End::left, rule_.parts.front());
    Node* operand = with_loop(split_at(End::right, left.base));
    Node* round = left.step;
    if (round == &rule_) {
      round = operand;
    } else if (round != nullptr) {
      // In B (S R)*, the outer loop can read all that the inner R would read after its own B.
      const Split infix = split_at(End::right, round);
      if (infix.step != nullptr) round = either(join(operand, infix.step), infix.base);
    }
    end_ = End::left;
    rule_.parts.front() = with_loop({round, operand});
  }

 private:
  // A node's language as `rule step | base`, or on the right `step rule | base`. Null has no
  // strings.
  struct Split {
    Node* step;
    Node* base;
  };

  Split split_at(End end, Node* node) {
    end_ = end;
    visits_left_ = kSplitVisits + 4 * node->parts.size();
    return split(node, 0);
  }

  Node* with_loop(Split solved) {
    if (solved.step == nullptr) return solved.base;
    if (solved.step == solved.base) {
      return noted(graph_.make_repeat(solved.base, 1, regular::kUnbounded));
    }
    return join(solved.base, noted(graph_.make_repeat(solved.step, 0, regular::kUnbounded)));
  }

  Split split(Node* node, int depth) {
    if (node == &rule_) return {noted(graph_.make_literal("")), nullptr};
    if (node->finite_state || node->open || depth == kSplitDepth || visits_left_ == 0) {
      return {nullptr, node};
    }
    --visits_left_;
    spend();
    Split result = {nullptr, node};
    if (node->kind == Kind::rule) {
      result = split(node->parts.front(), depth + 1);
    } else if (node->kind == Kind::sequence) {
      result = split_sequence(node->parts, depth + 1);
    } else if (node->kind == Kind::choice) {
      result = split_choice(node->parts, depth + 1);
    } else if (node->kind == Kind::repeat && node->max == 1) {
      result = split(node->parts.front(), depth + 1);
      if (result.step != nullptr) result.base = optional(result.base);
    }
    return result.step != nullptr ? result : Split{nullptr, node};
  }

  Split split_sequence(std::span<Node*> parts, int depth) {
    const Split outer = split(end_ == End::left ? parts.front() : parts.back(), depth);
    if (outer.step == nullptr) return {};
    const std::span<Node*> others = parts.subspan(end_ == End::left ? 1 : 0, parts.size() - 1);
    // The step and the base would both start with these parts, which the matcher would then parse
    // twice. A tail call is cheaper than that.
    if (end_ == End::right && outer.base != nullptr && !all_finite_state(others)) return {};
    Node* rest = combine(Kind::sequence, others);
    return {join(outer.step, rest), outer.base != nullptr ? join(outer.base, rest) : nullptr};
  }

  Split split_choice(std::span<Node*> options, int depth) {
    if (options.size() > visits_left_) return {};
    visits_left_ -= options.size();
    std::vector<Node*> steps;
    std::vector<Node*> bases;
    for (std::size_t i = 0; i < options.size(); ++i) {
      const Split option = split(options[i], depth);
      if (option.step == nullptr && steps.empty()) continue;
      if (steps.empty()) bases.assign(options.data(), options.data() + i);
      if (option.step != nullptr) steps.push_back(option.step);
      if (option.base != nullptr) bases.push_back(option.base);
    }
    return {combine(Kind::choice, steps), combine(Kind::choice, bases)};
  }

  // `outer` is the one nearer to the end that is being split.
  Node* join(Node* outer, Node* inner) {
    if (outer->kind == Kind::literal && outer->literal.empty()) return inner;
    if (end_ == End::right) std::swap(outer, inner);
    return noted(graph_.make(Kind::sequence, {outer, inner}));
  }

  Node* combine(Kind kind, std::span<Node* const> parts) {
    if (parts.empty()) return nullptr;
    return parts.size() == 1 ? parts.front() : noted(graph_.make(kind, parts));
  }

  Node* either(Node* node, Node* other) {
    return other != nullptr ? noted(graph_.make(Kind::choice, {node, other})) : node;
  }

  Node* optional(Node* node) {
    return noted(node != nullptr ? graph_.make_repeat(node, 0, 1) : graph_.make_literal(""));
  }

  // Fills in what the walk would have, for a node that was made after the walk passed.
  static Node* noted(Node* node) {
    node->productive = true;
    node->finite_state = all_finite_state(node->parts);
    return node;
  }

  Graph& graph_;
  Node& rule_;
  End end_ = End::left;
  std::size_t visits_left_ = 0;
};

void drop_unproductive_parts(Node& node) {
  if (node.kind == Kind::choice) {
    const auto dead = [](const Node* part) { return !part->productive; };
    node.parts = {node.parts.begin(), std::remove_if(node.parts.begin(), node.parts.end(), dead)};
  } else if (node.kind == Kind::repeat && !node.parts.front()->productive) {
    node.kind = Kind::literal;
    node.parts = {};
  }
}

}  // namespace

void simplify(Graph& graph, Node* root) {
  std::vector<Node*> rules;
  graph.walk(root, drop_unproductive_parts, [&](Node& node) {
    if (node.kind == Kind::rule && node.recursive) LoopFinder(graph, node).rewrite();
    node.finite_state =
        node.kind != Kind::tokens && node.kind != Kind::embedded && all_finite_state(node.parts);
    if (node.kind == Kind::rule && !node.finite_state) rules.push_back(&node);
  });
  for (Node* rule : rules) merge_operator_levels(graph, *rule);
}

}  // namespace guideway::grammar

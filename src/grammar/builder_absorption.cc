#include <algorithm>
#include <utility>
#include <vector>

#include "grammar/builder_graph.h"
#include "support/flat_set.h"

// Where text = [^\n]+, the second option of text | "**" text "**" adds no string. Nor does that of
// inline = [^\n] | "**" inline+ "**" in a loop, since all its parts are rounds of that loop. But
// each gives a run of stars exponentially many readings, so the grammar does without them.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;

class Absorber {
 public:
  // The node is a choice, or a loop over one.
  Absorber(regular::Store& expressions, Node& node)
      : expressions_(expressions),
        is_loop_(node.is_loop()),
        choice_(is_loop_ ? behind_rules(node.parts.front()) : &node),
        has_empty_string_(is_loop_ && node.min == 0) {}

  // The options that are left. None if that is all.
  std::vector<Node*> run() && {
    if (choice_->kind != Kind::choice || !list_options(choice_) || !find_runs()) return {};
    // What is finite-state cannot nest, and so has few readings.
    const auto is_absorbed = [&](Node* option) {
      return !option->finite_state && (has_empty_string_ || has_literal_text(*option)) &&
             is_made_of_runs(option);
    };
    return std::erase_if(options_, is_absorbed) != 0 ? std::move(options_) : std::vector<Node*>();
  }

 private:
  // It gives up past so many nodes, so that a grammar of many loops takes linear time.
  static constexpr std::size_t kMostVisits = 256;

  static Node* behind_rules(Node* node) {
    for (; node->kind == Kind::rule; node = node->parts.front()) spend();
    return node;
  }

  bool list_options(Node* choice) {
    FlatSet<Node*> seen;
    for (std::vector<Node*> pending = {choice}; !pending.empty();) {
      Node* node = behind_rules(pending.back());
      pending.pop_back();
      if (!seen.insert(node)) continue;
      if (seen.size() + node->parts.size() > kMostVisits) return false;
      if (node->kind == Kind::choice) {
        pending.insert(pending.end(), node->parts.rbegin(), node->parts.rend());
      } else {
        options_.push_back(node);
      }
    }
    return true;
  }

  bool is_plain_text(const Node& node) const {
    return node.kind == Kind::text && !node.is_free_text &&
           !expressions_.has_lookaround(node.language);
  }

  // Finds texts of which the node has every run that is not empty.
  bool find_runs() {
    std::vector<const regular::Expr*> units;
    for (Node* option : options_) {
      const bool repeats =
          option->is_loop() || (is_loop_ && option->kind == Kind::repeat && option->min <= 1);
      const Node& unit = repeats ? *behind_rules(option->parts.front()) : *option;
      if (!is_plain_text(unit) || !(is_loop_ || (repeats && units.empty()))) continue;
      units.push_back(unit.language);
      has_empty_string_ |= repeats && option->min == 0;
    }
    if (units.empty()) return false;
    runs_ = expressions_.repeat(expressions_.either(units), 0, regular::kUnbounded);
    return true;
  }

  static bool has_literal_text(const Node& option) {
    return option.kind == Kind::sequence && std::ranges::any_of(option.parts, [](Node* part) {
             return !behind_rules(part)->literal.empty();
           });
  }

  bool is_made_of_runs(Node* option) const {
    FlatSet<Node*> seen;
    if (is_loop_) seen.insert(choice_);
    for (std::vector<Node*> pending = {option}; !pending.empty();) {
      Node* node = behind_rules(pending.back());
      pending.pop_back();
      spend();
      if (!seen.insert(node)) continue;
      if (seen.size() + node->parts.size() > kMostVisits) return false;
      if (node->parts.empty() && !is_run(*node)) return false;
      pending.insert(pending.end(), node->parts.begin(), node->parts.end());
    }
    return true;
  }

  bool is_run(const Node& leaf) const {
    if (leaf.kind == Kind::literal) return expressions_.matches(runs_, leaf.literal);
    return is_plain_text(leaf) &&
           expressions_.is_empty(expressions_.both(leaf.language, expressions_.complement(runs_)));
  }

  regular::Store& expressions_;
  bool is_loop_;
  Node* choice_;
  bool has_empty_string_;
  std::vector<Node*> options_;
  const regular::Expr* runs_ = nullptr;  // Of the units.
};

}  // namespace

void absorb_options(Graph& graph, regular::Store& expressions, Node* root) {
  // All are decided first, since an inner loop must still show the round that it shares.
  std::vector<std::pair<Node*, std::vector<Node*>>> changes;
  graph.walk(
      root, [](const Node&) {},
      [&](Node& node) {
        if (node.finite_state || !(node.is_loop() || node.kind == Kind::choice)) return;
        std::vector<Node*> left = Absorber(expressions, node).run();
        if (!left.empty()) changes.emplace_back(&node, std::move(left));
      });
  for (const auto& [node, options] : changes) {
    Node* rest = graph.make(Kind::choice, options);
    rest->productive = true;
    if (node->is_loop()) {
      node->parts.front() = options.size() == 1 ? options.front() : rest;
    } else {
      node->parts = rest->parts;
    }
  }
}

}  // namespace guideway::grammar

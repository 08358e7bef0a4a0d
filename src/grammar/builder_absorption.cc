#include <algorithm>
#include <vector>

#include "grammar/builder_graph.h"
#include "support/flat_set.h"

// In inline+, where inline = text | "**" inline+ "**" and text can hold a star, the second option
// adds no string: all of its parts are rounds of the loop already. But it gives a run of stars
// exponentially many readings, so the loop does without it.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;

class Absorber {
 public:
  Absorber(regular::Store& expressions, const Node& loop)
      : expressions_(expressions), loop_(loop), round_(behind_rules(loop.parts.front())) {}

  // What is left of the loop's round. It may be all.
  Node* run(Graph& graph) {
    if (round_->kind != Kind::choice || round_->finite_state || !list_options(round_)) return round_;
    std::vector<const regular::Expr*> units;
    for (Node* option : options_) {
      if (const regular::Expr* unit = unit_of(option)) units.push_back(unit);
    }
    if (units.empty()) return round_;
    runs_ = expressions_.repeat(expressions_.either(units), 0, regular::kUnbounded);
    // What is finite-state cannot nest, and so has few readings.
    const auto is_absorbed = [&](Node* option) {
      return !option->finite_state && (loop_.min == 0 || has_literal_text(*option)) &&
             is_made_of_rounds(option);
    };
    if (std::erase_if(options_, is_absorbed) == 0) return round_;
    Node* rest = options_.size() == 1 ? options_.front() : graph.make(Kind::choice, options_);
    rest->productive = true;
    return rest;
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
      if (node->kind != Kind::choice) options_.push_back(node);
      if (node->kind == Kind::choice) pending.insert(pending.end(), node->parts.rbegin(), node->parts.rend());
    }
    return true;
  }

  bool is_plain_text(const Node& node) const {
    return node.kind == Kind::text && !node.is_free_text && !expressions_.has_lookaround(node.language);
  }

  // Some strings of an option that is a text or a run of them. Null for any other.
  const regular::Expr* unit_of(Node* option) const {
    if (option->kind == Kind::repeat && option->min <= 1) option = behind_rules(option->parts.front());
    return is_plain_text(*option) ? option->language : nullptr;
  }

  static bool has_literal_text(const Node& option) {
    return option.kind == Kind::sequence && std::ranges::any_of(option.parts, [](Node* part) {
             return !behind_rules(part)->literal.empty();
           });
  }

  bool is_made_of_rounds(Node* option) const {
    FlatSet<Node*> seen;
    seen.insert(round_);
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
  const Node& loop_;
  Node* round_;
  std::vector<Node*> options_;
  const regular::Expr* runs_ = nullptr;  // Of the units.
};

}  // namespace

void absorb_options(Graph& graph, regular::Store& expressions, Node* root) {
  std::vector<Node*> loops;
  graph.walk(
      root, [](const Node&) {},
      [&](Node& node) {
        if (node.is_loop() && !node.finite_state) loops.push_back(&node);
      });
  // All are decided first, since an inner loop must still show the round that it shares.
  std::vector<Node*> rounds;
  rounds.reserve(loops.size());
  for (const Node* loop : loops) rounds.push_back(Absorber(expressions, *loop).run(graph));
  for (std::size_t i = 0; i < loops.size(); ++i) loops[i]->parts.front() = rounds[i];
}

}  // namespace guideway::grammar

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "grammar/builder.h"

// What a part of a grammar matches, for options that a frontend applies to a whole rule. The graph
// is as it was written here: none of finish()'s passes has run.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;
using regular::Expr;

// Solves rules as equations, by Arden's rule: R = A R | B is A* B.
class LanguageSolver {
 public:
  LanguageSolver(regular::Store& store, const Builder::RuleVisitor& may_enter)
      : store_(store), may_enter_(may_enter) {}

  const Expr* run(Node* root) {
    const std::optional<Sum> sum = solve(root, 0);
    return sum ? sum->front().text : nullptr;
  }

 private:
  // Past these a node counts as not regular.
  static constexpr int kDeepest = 192;
  static constexpr std::size_t kMostVisits = std::size_t{1} << 16;

  // Some text and then a rule that is being solved, or else nothing more.
  struct Term {
    Node* rule;
    const Expr* text;
  };
  // A choice of terms with different rules. The first has none.
  using Sum = std::vector<Term>;

  std::optional<Sum> solve(Node* node, int depth) {
    spend(4);
    if (const auto known = solved_.find(node); known != solved_.end()) return only(known->second);
    if (depth == kDeepest || ++visits_ > kMostVisits) return std::nullopt;
    const Nested nested;
    std::optional<Sum> sum = solve_anew(node, depth + 1);
    if (sum && sum->size() == 1) solved_.emplace(node, sum->front().text);
    return sum;
  }

  std::optional<Sum> solve_anew(Node* node, int depth) {
    switch (node->kind) {
      case Kind::literal:
        return only(store_.literal(node->literal));
      case Kind::text:
        if (node->max_tokens != 0 || store_.has_lookaround(node->language)) break;
        return only(node->language);
      case Kind::tokens:
        if (!node->is_spelled_beside) break;
        return only(store_.nothing());
      case Kind::sequence:
        return solve_sequence(node->parts, depth);
      case Kind::choice:
        return solve_choice(node->parts, depth);
      case Kind::repeat:
        return solve_repeat(*node, depth);
      case Kind::rule:
        return solve_rule(node, depth);
      case Kind::embedded:
        break;
    }
    return std::nullopt;
  }

  std::optional<Sum> solve_sequence(std::span<Node*> parts, int depth) {
    std::vector<const Expr*> texts;
    texts.reserve(parts.size());
    for (Node* part : parts.first(parts.size() - 1)) {
      const std::optional<Sum> sum = solve(part, depth);
      if (!sum || sum->size() != 1) return std::nullopt;
      texts.push_back(sum->front().text);
    }
    return after(store_.sequence(texts), solve(parts.back(), depth));
  }

  std::optional<Sum> solve_choice(std::span<Node*> options, int depth) {
    Sum whole = only(store_.nothing());
    std::vector<const Expr*> texts;
    for (Node* option : options) {
      const std::optional<Sum> sum = solve(option, depth);
      if (!sum) return std::nullopt;
      texts.push_back(sum->front().text);
      for (const Term& term : std::span(*sum).subspan(1)) {
        const auto same = std::ranges::find(whole, term.rule, &Term::rule);
        if (same == whole.end()) {
          whole.push_back(term);
        } else {
          same->text = store_.either(same->text, term.text);
        }
      }
    }
    whole.front().text = store_.either(texts);
    return whole;
  }

  std::optional<Sum> solve_repeat(const Node& node, int depth) {
    std::optional<Sum> sum = solve(node.parts.front(), depth);
    if (!sum || (sum->size() != 1 && node.max != 1)) return std::nullopt;
    sum->front().text = store_.repeat(sum->front().text, node.min, node.max);
    return sum;
  }

  std::optional<Sum> solve_rule(Node* rule, int depth) {
    if (std::ranges::find(open_, rule) != open_.end()) {
      return Sum{{nullptr, store_.nothing()}, {rule, store_.empty_string()}};
    }
    if (!may_enter_(rule) || rule->parts.empty()) return std::nullopt;
    open_.push_back(rule);
    std::optional<Sum> sum = solve(rule->parts.front(), depth);
    open_.pop_back();
    if (!sum) return std::nullopt;
    const auto own = std::ranges::find(*sum, rule, &Term::rule);
    if (own == sum->end()) return sum;
    const Expr* loop = store_.repeat(own->text, 0, regular::kUnbounded);
    sum->erase(own);
    return after(loop, std::move(sum));
  }

  static Sum only(const Expr* text) { return {{nullptr, text}}; }

  std::optional<Sum> after(const Expr* text, std::optional<Sum> sum) {
    if (!sum) return std::nullopt;
    for (Term& term : *sum) term.text = store_.sequence(text, term.text);
    return sum;
  }

  regular::Store& store_;
  const Builder::RuleVisitor& may_enter_;
  std::unordered_map<const Node*, const Expr*> solved_;
  std::vector<const Node*> open_;
  std::size_t visits_ = 0;
};

// The node that a rule only gives another name to, or else the node itself.
Node* without_aliases(Node* node) {
  constexpr int kMostAliases = 8;  // They may form a cycle.
  for (int i = 0; i < kMostAliases && node->kind == Kind::rule && !node->parts.empty(); ++i) {
    node = node->parts.front();
  }
  return node;
}

// X, if the node is "" | X node.
Node* round_of_recursion(const Node& node) {
  if (node.kind != Kind::choice || node.parts.size() != 2) return nullptr;
  const auto is_empty = [](const Node* part) {
    return part->kind == Kind::literal && part->literal.empty();
  };
  const Node& more = *node.parts[is_empty(node.parts[0]) ? 1 : 0];
  const bool recurs = std::ranges::any_of(node.parts, is_empty) && more.kind == Kind::sequence &&
                      more.parts.size() == 2 && without_aliases(more.parts[1]) == &node;
  return recurs ? more.parts[0] : nullptr;
}

}  // namespace

const Expr* Builder::language(Node* node, const RuleVisitor& may_enter) {
  return LanguageSolver(workspace_.expressions, may_enter).run(node);
}

Node* Builder::first_tokens(Node* node, std::uint32_t count) {
  node = without_aliases(node);
  const bool is_repeat = node->kind == Kind::repeat;
  Node* round = is_repeat ? node->parts.front() : round_of_recursion(*node);
  if (round == nullptr || without_aliases(round)->kind != Kind::tokens) return nullptr;
  return is_repeat ? repeat(round, node->min, std::clamp(count, node->min, node->max))
                   : repeat(round, 0, count);
}

}  // namespace guideway::grammar

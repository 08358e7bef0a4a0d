#include "grammar/static_bound.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/flat_set.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::grammar {
namespace {

std::uint64_t longest_literal(const LiteralTrie& trie) {
  std::uint64_t longest = 0;
  for (std::vector<std::pair<const LiteralTrie*, std::uint64_t>> pending = {{&trie, 0}};
       !pending.empty();) {
    const auto [node, above] = pending.back();
    pending.pop_back();
    spend();
    const std::uint64_t length = above + node->label.size();
    longest = std::max(longest, length);
    for (const LiteralTrie& child : node->children) pending.emplace_back(&child, length);
  }
  return longest;
}

// A caller's text may stop inside a marker, and leave the rest of its spelling to be written.
std::uint64_t longest_rest(const NamedTokens& tokens) {
  return tokens.spelling != nullptr ? longest_literal(*tokens.spelling) : 1;
}

std::optional<StaticBound> bound_of_edge(const Edge& edge, terminal::Store& terminals) {
  if (edge.guess != nullptr || edge.kind == Edge::Kind::skip) return std::nullopt;
  if (edge.kind == Edge::Kind::call) return edge.callee->static_bound(terminals);
  if (edge.kind == Edge::Kind::literals) return StaticBound{longest_literal(*edge.literals)};
  if (edge.kind == Edge::Kind::tokens) return StaticBound{longest_rest(*edge.tokens)};
  const std::optional<terminal::CompletionBound> bound =
      terminal::completion_bound(terminals, *edge.terminal, edge.excluded != nullptr);
  return bound ? std::optional(StaticBound{bound->bytes}) : std::nullopt;
}

class NodeBounds {
 public:
  explicit NodeBounds(terminal::Store& terminals) : terminals_(terminals) {}

  std::optional<StaticBound> run(Node& root) {
    const std::optional<Bytes> bytes = of(root, 0);
    return bytes ? std::optional(StaticBound{bytes->rest, openers_}) : std::nullopt;
  }

 private:
  struct Bytes {
    std::uint64_t shortest;  // Of some string.
    std::uint64_t rest;      // After any prefix.
  };

  // Past these the bound is of no use, or the walk could run out of stack.
  static constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  static constexpr int kDeepest = 64;

  // A node that is met again while it is being measured is recursive, and has no bound.
  std::optional<Bytes> of(Node& node, int depth) {
    spend();
    if (node.kind == Node::Kind::literal) return Bytes{node.literal.size(), node.literal.size()};
    const auto [number, is_new] = nodes_.number(&node);
    if (!is_new) return known_[number];
    known_.emplace_back();
    const std::optional<Bytes> bytes = depth < kDeepest ? measure(node, depth + 1) : std::nullopt;
    return bytes && bytes->rest < kMostBytes ? known_[number] = bytes : std::nullopt;
  }

  std::optional<Bytes> measure(Node& node, int depth) {
    if (node.kind == Node::Kind::tokens) return Bytes{1, longest_rest(*node.tokens)};
    if (node.kind == Node::Kind::embedded) return of_leaf(node.start->static_bound(terminals_));
    if (node.kind == Node::Kind::text) {
      const terminal::DfaState* text = terminals_.text(node.language, terminal::Encoding::utf8);
      return of_leaf(bound_of_edge(Edge::read(text, nullptr), terminals_));
    }
    const bool is_choice = node.kind == Node::Kind::choice;
    Bytes whole{is_choice ? kMostBytes : 0, 0};
    for (Node* part : node.parts) {
      const std::optional<Bytes> bytes = of(*part, depth);
      if (!bytes) return std::nullopt;
      whole.rest = std::max(whole.rest + (is_choice ? 0 : bytes->shortest), bytes->rest);
      whole.shortest =
          is_choice ? std::min(whole.shortest, bytes->shortest) : whole.shortest + bytes->shortest;
    }
    if (node.kind != Node::Kind::repeat) return whole;
    return Bytes{node.min * whole.shortest, node.min * whole.shortest + whole.rest};
  }

  std::optional<Bytes> of_leaf(const std::optional<StaticBound>& bound) {
    if (!bound) return std::nullopt;
    openers_ |= bound->openers;
    return Bytes{bound->bytes, bound->bytes};
  }

  terminal::Store& terminals_;
  std::bitset<256> openers_;
  FlatSet<const Node*> nodes_;
  std::vector<std::optional<Bytes>> known_;
};

}  // namespace

std::optional<StaticBound> RuleState::static_bound(terminal::Store& terminals) {
  const std::span<const Edge> edges = body().edges;
  const bool is_one_step =
      std::ranges::all_of(edges, [](const Edge& edge) { return edge.next->is_final(); });
  return is_one_step ? bound_of(edges, terminals) : std::nullopt;
}

std::optional<StaticBound> bound_of(std::span<const Edge> edges, terminal::Store& terminals) {
  const Nested nested;
  StaticBound most;
  for (const Edge& edge : edges) {
    const std::optional<StaticBound> bound = bound_of_edge(edge, terminals);
    if (!bound) return std::nullopt;
    most.widen(*bound);
  }
  return most;
}

std::optional<StaticBound> bound_of(Node& node, terminal::Store& terminals) {
  return NodeBounds(terminals).run(node);
}

}  // namespace guideway::grammar

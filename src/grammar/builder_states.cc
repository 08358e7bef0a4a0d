#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "grammar/builder_graph.h"
#include "grammar/static_bound.h"
#include "grammar/workspace.h"
#include "support/check.h"

// A node with one use becomes states of the rule that uses it. Any other node is a rule, and is
// called. Every cycle has such a node, so each node is lowered a bounded number of times.
namespace guideway::grammar {
namespace {

using Kind = Node::Kind;
using Form = Node::Form;

// Which of a node's strings are wanted. A counter counts only the ones that are not empty, since
// it would otherwise run through all its counts without reading anything.
enum class Strings : std::uint8_t { all, nonempty };

// One state gathers edges from this many levels of nodes, and leaves the rest to other states.
constexpr int kGatherDepth = 16;

// A choice gets a LiteralSwitchState if at least so many of its options start with a literal.
constexpr std::ptrdiff_t kFewestSwitched = 3;

// What the states of one grammar share.
struct Context {
  Workspace& workspace;
  RuleState* end;
};

// The state before what remains of a node, after which comes `next`.
class NodeState final : public RuleState {
 public:
  // `done` counts the parts of a sequence, or the rounds of a counter, that have been read.
  NodeState(const Context& context, Node& node, std::uint32_t done, Strings strings,
            RuleState* next)
      : context_(context), node_(node), done_(done), strings_(strings), next_(next) {}

  std::optional<StaticBound> static_bound(terminal::Store& terminals) override {
    const bool is_whole_rule = done_ == 0 && strings_ == Strings::all && next_ == context_.end;
    return is_whole_rule ? bound_of(node_, terminals) : std::nullopt;
  }

 private:
  Body expand() override;

  const Context& context_;
  Node& node_;
  std::uint32_t done_;
  Strings strings_;
  RuleState* next_;
};

// One of the two states of a loop. Both have the same edges into the loop's body, and each round
// ends in the state between rounds.
class LoopState final : public RuleState {
 public:
  // Between rounds, where the loop may end.
  LoopState(const Context& context, Node& body, RuleState* next)
      : context_(context), node_(body), between_(this), next_(next) {}
  // Before a round that must be read.
  explicit LoopState(LoopState* between)
      : context_(between->context_), node_(between->node_), between_(between) {}

 private:
  Body expand() override;

  const Context& context_;
  Node& node_;
  LoopState* between_;
  RuleState* next_ = nullptr;
  std::optional<Body> round_;
};

bool starts_with_literal(const Node* node) {
  return node->kind == Kind::sequence && node->form == Form::parts && node->uses == 1 &&
         node->parts.size() > 1 && node->parts[0]->kind == Kind::literal &&
         !node->parts[0]->literal.empty();
}

// The state after the first literal of any of several sequences. One edge reads all those literals
// from a trie, and after_literal() then picks the sequences that go on, so a wide choice is one
// edge.
class LiteralSwitchState final : public RuleState {
 public:
  LiteralSwitchState(const Context& context, std::span<Node*> options, RuleState* next) {
    Arena& arena = context.workspace.arena;
    const auto literal_of = [](const Node* option) { return option->parts[0]->literal; };
    std::ranges::sort(
        options, {}, [&](const Node* option) { return std::pair(literal_of(option), option->id); });
    const std::span<Edge> rests = arena.array<Edge>(options.size());
    std::vector<std::string_view> literals;
    std::vector<RuleState*> states;
    for (std::size_t first = 0, end = 0; first < options.size(); first = end) {
      literals.push_back(literal_of(options[first]));
      for (; end < options.size() && literal_of(options[end]) == literals.back(); ++end) {
        rests[end] =
            Edge::skip(arena.make<NodeState>(context, *options[end], 1U, Strings::all, next));
      }
      states.push_back(end == first + 1
                           ? rests[first].next
                           : arena.make<FixedState>(Body{rests.subspan(first, end - first)}));
    }
    literals_ = LiteralTrie::build(arena, literals);
    states_ = arena.copy(states);
  }

  const LiteralTrie* literals() const { return literals_; }
  RuleState* after_literal(std::uint32_t literal) override { return states_[literal]; }

 private:
  Body expand() override { return {}; }

  const LiteralTrie* literals_;
  std::span<RuleState*> states_;
};

// Recurses only over the nodes of one terminal, whose depth is bounded.
const regular::Expr* language_of(Node& node, regular::Store& expressions) {
  if (node.language != nullptr) return node.language;
  if (node.kind == Kind::literal) return node.language = expressions.literal(node.literal);
  std::vector<const regular::Expr*> parts;
  parts.reserve(node.parts.size());
  for (Node* part : node.parts) parts.push_back(language_of(*part, expressions));
  if (node.kind == Kind::sequence) return node.language = expressions.sequence(parts);
  if (node.kind == Kind::choice) return node.language = expressions.either(parts);
  return node.language = expressions.repeat(parts.front(), node.min, node.max);
}

const LiteralTrie* trie_of(const Node& node, Strings strings, Arena& arena) {
  if (node.kind == Kind::literal) return LiteralTrie::build(arena, {&node.literal, 1});
  spend(node.parts.size());
  std::vector<std::string_view> literals;
  literals.reserve(node.parts.size());
  for (const Node* part : node.parts) {
    if (strings == Strings::all || !part->literal.empty()) literals.push_back(part->literal);
  }
  std::ranges::sort(literals);
  literals.erase(std::unique(literals.begin(), literals.end()), literals.end());
  return LiteralTrie::build(arena, literals);
}

// Collects the edges of one state.
class BodyBuilder {
 public:
  explicit BodyBuilder(const Context& context)
      : context_(context), arena_(context.workspace.arena) {}

  // Adds the edges that start what remains of `node` after `done` parts or rounds.
  void add_rest(Node& node, std::uint32_t done, Strings strings, RuleState* next, int depth) {
    if (strings == Strings::nonempty && !node.nullable) strings = Strings::all;
    GUIDEWAY_DCHECK(node.kind != Kind::rule);  // choose_terminals() has replaced them all.
    if (node.form != Form::parts) return add_leaf(node, strings, next);
    if (node.kind == Kind::sequence) return add_sequence(node, done, strings, next, depth);
    if (node.kind == Kind::repeat) return add_repeat(node, done, strings, next, depth);
    if (node.kind == Kind::tokens) return edges_.push_back(Edge::read(node.tokens, next));
    if (node.kind == Kind::embedded) return edges_.push_back(Edge::call(node.start, next));
    add_choice(node, strings, next, depth);
  }

  // Adds the edges that start `node`: a call if it has other uses, and otherwise its own edges.
  void add(Node& node, Strings strings, RuleState* next, int depth) {
    spend();
    if (strings == Strings::nonempty && !node.has_nonempty) return;
    if (node.form != Form::parts || node.parts.empty()) {
      add_rest(node, 0, strings, next, depth);
    } else if (node.uses > 1) {
      edges_.push_back(Edge::call(start_of(node, strings), next));
    } else if (depth < kGatherDepth) {
      add_rest(node, 0, strings, next, depth + 1);
    } else {
      add_skip(state(node, 0, strings, next));
    }
  }

  void add_edges(std::span<const Edge> edges) {
    edges_.insert(edges_.end(), edges.begin(), edges.end());
  }

  void add_skip(RuleState* next) {
    if (next == context_.end) {
      accepting_ = true;
    } else {
      edges_.push_back(Edge::skip(next));
    }
  }

  RuleState::Body body() { return {.edges = arena_.copy(edges_), .accepting = accepting_}; }

  // The start of the node as a rule.
  RuleState* start_of(Node& node, Strings strings) {
    if (!node.nullable) strings = Strings::all;
    RuleState*& start = strings == Strings::all ? node.start : node.nonempty_start;
    if (start == nullptr) start = state(node, 0, strings, context_.end);
    return start;
  }

 private:
  void add_leaf(Node& node, Strings strings, RuleState* next) {
    if (node.kind == Kind::literal && node.literal.empty()) return add_skip(next);
    if (node.form == Form::literals) {
      if (strings == Strings::all && node.trie == nullptr) {
        node.trie = trie_of(node, strings, arena_);
      }
      const LiteralTrie* literals =
          strings == Strings::all ? node.trie : trie_of(node, strings, arena_);
      return edges_.push_back(Edge::read(literals, next));
    }
    regular::Store& expressions = context_.workspace.expressions;
    const regular::Expr* language = language_of(node, expressions);
    if (strings == Strings::nonempty) {
      language = expressions.without_empty(language);
    }
    edges_.push_back(
        Edge::read(context_.workspace.terminals.text(language, terminal::Encoding::utf8), next));
    edges_.back().max_tokens = node.max_tokens;
    if (node.is_free_text) {
      edges_.back().elastic = true;
      edges_.back().room = {.loose = 31};  // A sentence or two.
    }
  }

  void add_choice(Node& node, Strings strings, RuleState* next, int depth) {
    std::vector<Node*> switched;
    const bool has_switch =
        std::ranges::count_if(node.parts, starts_with_literal) >= kFewestSwitched;
    for (Node* option : node.parts) {
      if (has_switch && starts_with_literal(option)) {
        switched.push_back(option);
      } else {
        add(*option, strings, next, depth);
      }
    }
    if (!has_switch) return;
    spend(switched.size());
    auto* after = arena_.make<LiteralSwitchState>(context_, arena_.copy(switched), next);
    edges_.push_back(Edge::read(after->literals(), after));
  }

  void add_sequence(Node& node, std::uint32_t done, Strings strings, RuleState* next, int depth) {
    const auto size = static_cast<std::uint32_t>(node.parts.size());
    const auto after = [&](std::uint32_t part) {
      return part + 1 == size ? next : state(node, part + 1, Strings::all, next);
    };
    if (strings == Strings::all) return add(*node.parts[done], strings, after(done), depth);
    // Every part is nullable, and any of them may be the first to read something.
    for (std::uint32_t part = 0; part < size; ++part) {
      add(*node.parts[part], strings, after(part), depth);
    }
  }

  void add_repeat(Node& node, std::uint32_t done, Strings strings, RuleState* next, int depth) {
    Node& body = *node.parts.front();
    if (node.is_counter()) return add_counter(node, done, strings, next);
    if (!node.is_loop()) {
      add(body, strings, next, depth);
      if (strings == Strings::all) add_skip(next);
      return;
    }
    auto* loop = arena_.make<LoopState>(context_, body, next);
    if (strings == Strings::nonempty) return add(body, strings, loop, depth);
    add_skip(node.min == 0 ? loop : arena_.make<LoopState>(loop));
  }

  void add_counter(Node& node, std::uint32_t done, Strings strings, RuleState* next) {
    Node& body = *node.parts.front();
    const std::uint32_t min = body.nullable ? 0 : node.min;
    if (done >= min && strings == Strings::all) add_skip(next);
    if (!body.has_nonempty) return;
    RuleState* after = next;
    if (node.max == regular::kUnbounded && done + 1 >= min) {
      after = arena_.make<LoopState>(context_, body, next);
    } else if (done + 1 < node.max) {
      after = state(node, done + 1, Strings::all, next);
    }
    if (body.form != Form::parts || body.parts.empty()) {
      add(body, Strings::nonempty, after, 0);
    } else {
      edges_.push_back(Edge::call(start_of(body, Strings::nonempty), after));
    }
  }

  RuleState* state(Node& node, std::uint32_t done, Strings strings, RuleState* next) {
    return arena_.make<NodeState>(context_, node, done, strings, next);
  }

  const Context& context_;
  Arena& arena_;
  std::vector<Edge> edges_;
  bool accepting_ = false;
};

RuleState::Body NodeState::expand() {
  BodyBuilder builder(context_);
  builder.add_rest(node_, done_, strings_, next_, 0);
  return builder.body();
}

RuleState::Body LoopState::expand() {
  if (!between_->round_) {
    BodyBuilder builder(context_);
    builder.add(node_, Strings::all, between_, 0);
    between_->round_ = builder.body();
  }
  if (this != between_) return *between_->round_;
  BodyBuilder builder(context_);
  builder.add_edges(round_->edges);
  builder.add_skip(next_);
  return builder.body();
}

}  // namespace

RuleState* lower(Workspace& workspace, Node* root) {
  if (root->kind == Kind::embedded) return root->start;
  const Context* context = workspace.arena.make<Context>(workspace, workspace.final_state());
  return BodyBuilder(*context).start_of(*root, Strings::all);
}

}  // namespace guideway::grammar

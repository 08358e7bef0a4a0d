#include "matcher/precompute.h"

#include <deque>
#include <unordered_set>
#include <utility>
#include <vector>

#include "matcher/next_bytes.h"
#include "matcher/sequence.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

// A breadth-first search of a program's positions. Those that get further in the grammar go before
// those that only get further in a terminal, or runs of digits and spaces would use up the limit.
class Explorer {
 public:
  explicit Explorer(std::shared_ptr<Program> program)
      : sequence_(std::move(program), {}, std::nullopt),
        mask_(sequence_.program().cache().vocabulary.mask_words()) {
    note({});
    path_.push_back(0);
  }

  bool is_done() const { return novel_.empty() && familiar_.empty(); }

  // Plans the next position, and queues those that follow it.
  void visit_next() {
    std::deque<std::size_t>& queue = novel_.empty() ? familiar_ : novel_;
    const std::size_t node = queue.front();
    queue.pop_front();
    go_to(node);
    sequence_.fill_mask(mask_);
    for (NextBytes bytes(sequence_); !bytes.empty();) {
      try_move({.parent = node, .byte = bytes.take()});
    }
    for (const Thread& thread : sequence_.position().closure->threads) {
      if (thread.edge->kind != grammar::Edge::Kind::tokens) continue;
      const grammar::NamedTokens& tokens = *thread.edge->tokens;
      if (!tokens.negated) try_move({.parent = node, .token = tokens.ids.front()});
    }
  }

 private:
  // The move by which a position was first reached.
  struct Node {
    std::size_t parent = 0;
    std::size_t depth = 0;
    TokenId token = -1;  // Negative for a byte.
    char byte = 0;
  };

  bool make_move(const Node& node) {
    return node.token >= 0 ? sequence_.accept(node.token) : accept_byte(sequence_, node.byte);
  }

  void try_move(const Node& node) {
    if (!make_move(node)) return;
    note(node);
    sequence_.rollback(1);
  }

  void note(Node node) {
    const Position& position = sequence_.position();
    if (!seen_.insert(&position).second) return;
    node.depth = sequence_.length();
    (meets_new_place(position) ? novel_ : familiar_).push_back(nodes_.size());
    nodes_.push_back(node);
  }

  // A place is the start of an edge, the inside of a terminal, or a point in an offered word.
  bool meets_new_place(const Position& position) {
    bool found = false;
    for (const Thread& thread : position.closure->threads) {
      found |= places_.insert({address_of(thread.edge), 0, 0});
    }
    for (const Thread& thread : position.threads) {
      const bool in_word = thread.edge->kind == grammar::Edge::Kind::literals;
      const grammar::LiteralCursor at = in_word ? thread.words.at : grammar::LiteralCursor{};
      found |= places_.insert({address_of(thread.edge), address_of(at.node), at.offset + 1});
    }
    return found;
  }

  // Replays only the moves below the last node that the two paths share.
  void go_to(std::size_t node) {
    std::vector<std::size_t> descent;
    while (nodes_[node].depth >= path_.size() || path_[nodes_[node].depth] != node) {
      descent.push_back(node);
      node = nodes_[node].parent;
    }
    sequence_.rollback(sequence_.length() - nodes_[node].depth);
    path_.resize(nodes_[node].depth + 1);
    for (; !descent.empty(); descent.pop_back()) {
      make_move(nodes_[descent.back()]);
      path_.push_back(descent.back());
    }
  }

  Sequence sequence_;
  std::vector<std::uint32_t> mask_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> path_;  // The nodes from the start to where the sequence is.
  std::deque<std::size_t> novel_;
  std::deque<std::size_t> familiar_;
  std::unordered_set<const Position*> seen_;
  FlatSet<Ids<3>> places_;
};

// Filling the cache would only have it dropped, along with all that matchers have put there.
bool has_room_to_spare(const Cache& cache) {
  return !cache.retired && cache.gauge <= cache.essential + cache.limits.cache_bytes / 2;
}

}  // namespace

std::size_t precompute(std::shared_ptr<Program> program, std::size_t limit) {
  const Cache& cache = program->cache();
  Explorer explorer(std::move(program));
  std::size_t count = 0;
  for (; count < limit && !explorer.is_done() && has_room_to_spare(cache); ++count) {
    const WorkScope scope = cache.step_scope();
    explorer.visit_next();
  }
  return count;
}

}  // namespace guideway::matcher

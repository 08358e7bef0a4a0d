#include "runtime/precompute.h"

#include <bitset>
#include <deque>
#include <vector>

#include "runtime/decoder.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::runtime {
namespace {

// A breadth-first search of a program's parser states. Those that get further in the grammar go
// before those that only get further in a terminal, or runs of digits and spaces would use up the
// limit.
class Explorer {
 public:
  explicit Explorer(Program& program)
      : decoder_(program, {}), mask_(decoder_.history().program().cache().vocabulary.mask_words()) {
    note({});
    path_.push_back(0);
  }

  bool is_done() const { return novel_.empty() && familiar_.empty(); }

  // Plans the next state, and queues those that follow it.
  void visit_next() {
    std::deque<std::size_t>& queue = novel_.empty() ? familiar_ : novel_;
    const std::size_t node = queue.front();
    queue.pop_front();
    go_to(node);
    decoder_.fill_endless_mask(mask::Mask(mask_));
    const std::bitset<256> bytes = decoder_.history().state().next_bytes();
    for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
      if (bytes[byte]) try_move({.parent = node, .byte = static_cast<char>(byte)});
    }
    for (const parser::ScanItem& item : decoder_.history().state().closure->items) {
      if (item.edge->kind != grammar::Edge::Kind::tokens) continue;
      const grammar::NamedTokens& tokens = *item.edge->tokens;
      if (!tokens.negated) try_move({.parent = node, .token = tokens.ids.front()});
    }
  }

 private:
  // The move by which a state was first reached.
  struct Node {
    std::size_t parent = 0;
    std::size_t depth = 0;
    TokenId token = -1;  // Negative for a byte.
    char byte = 0;
  };

  bool make_move(const Node& node) {
    return node.token >= 0 ? decoder_.accept(node.token)
                           : decoder_.accept_text({&node.byte, 1}, Writer::model);
  }

  void try_move(const Node& node) {
    if (!make_move(node)) return;
    note(node);
    decoder_.rollback(1);
  }

  void note(Node node) {
    const parser::ParserState& state = decoder_.history().state();
    if (!seen_.insert(&state)) return;
    node.depth = decoder_.history().length();
    (meets_new_spot(state) ? novel_ : familiar_).push_back(nodes_.size());
    nodes_.push_back(node);
  }

  // A spot is the start of an edge, the inside of a terminal, or a point in an offered literal.
  bool meets_new_spot(const parser::ParserState& state) {
    bool found = false;
    for (const parser::ScanItem& item : state.closure->items) {
      found |= spots_.insert({address_of(item.edge), 0, 0});
    }
    for (const parser::ScanItem& item : state.items) {
      const bool in_literal = item.edge->kind == grammar::Edge::Kind::literals;
      const grammar::LiteralCursor at = in_literal ? item.cursor.at : grammar::LiteralCursor{};
      found |= spots_.insert({address_of(item.edge), address_of(at.node), at.offset + 1});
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
    decoder_.rollback(decoder_.history().length() - nodes_[node].depth);
    path_.resize(nodes_[node].depth + 1);
    for (; !descent.empty(); descent.pop_back()) {
      make_move(nodes_[descent.back()]);
      path_.push_back(descent.back());
    }
  }

  Decoder decoder_;
  std::vector<std::uint32_t> mask_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> path_;  // The nodes from the start to where the decoder is.
  std::deque<std::size_t> novel_;
  std::deque<std::size_t> familiar_;
  FlatSet<const parser::ParserState*> seen_;
  FlatSet<Ids<3>> spots_;
};

// Filling the cache would only have it dropped, along with all that matchers have put there.
bool has_room_to_spare(const Cache& cache) {
  return !cache.is_retired() && cache.growth() <= cache.limits.cache_bytes / 2;
}

}  // namespace

std::size_t precompute(Program& program, std::size_t limit, const std::atomic<bool>* cancelled) {
  const Cache& cache = program.cache();
  Explorer explorer(program);
  std::size_t count = 0;
  for (; count < limit && !explorer.is_done() && has_room_to_spare(cache); ++count) {
    check_cancellation(cancelled);
    const WorkScope scope = cache.step_scope(cancelled);
    explorer.visit_next();
  }
  return count;
}

}  // namespace guideway::runtime

#include "index/trie_walk.h"

#include <algorithm>

#include "index/quote_walk.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::index {
namespace {

using terminal::DfaState;
using terminal::Phase;

// A subtree with fewer tokens than this is walked sooner than a summary is worked out.
constexpr std::uint32_t kFewestToSummarise = 64;
// A summary that is shorter than this, and lets words go on, leaves most tokens to the walk.
constexpr std::uint8_t kShortestOpenSlice = 6;
constexpr std::size_t kVisitsPerSpend = 256;

// Whether the state's expression starts where the node's next character does.
bool in_step(const Trie::Node& node, const DfaState& state) {
  if (state.expr() == nullptr) return false;
  const terminal::DecoderState& position = state.decoder();
  if (node.pending == 0) return position.phase == Phase::boundary;
  return node.depth == 1 && position.phase == Phase::utf8 && position.settled &&
         position.digits == node.pending;
}

bool all_plain(const Trie::Node& node, const ClassSummary& summary) {
  return (node.below & ~summary.plain) == 0 && node.height <= summary.length;
}

bool is_short_digits(const Trie::Node& node) {
  constexpr std::uint8_t kMostDigits = 3;
  return node.below == bit(kDigit) && node.height <= kMostDigits;
}

}  // namespace

WalkResult TrieWalk::run(TrieCursor cursor, const DfaState* state, const TrieCursors& cursors) && {
  constexpr std::size_t kRoom = 32;
  found_.inside.whole.reserve(kRoom);
  if (TrieCursors::is_node(cursor) && state->is_quote()) {
    walk_quote(TrieCursors::node_of(cursor), *state, false);
    return std::move(found_);
  }
  stack_.reserve(kRoom);
  if (TrieCursors::is_node(cursor)) {
    const Trie::Node& node = trie_.node(TrieCursors::node_of(cursor));
    visit_all(node.first_child, node.first_child + node.children, state);
    return std::move(found_);
  }
  const std::span<const std::uint8_t> bytes = cursors.child_bytes(cursor);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (terminals_.next(state, bytes[i]) == nullptr) continue;
    for (const NodeId id : TrieCursors::branch(cursor, i)) visit_all(id, id + 1, state);
  }
  // The nodes of a union may lie beneath one another.
  sort_distinct(found_.exits);
  return std::move(found_);
}

[[gnu::noinline]] void TrieWalk::walk_quote(NodeId id, const DfaState& state, bool may_exit) {
  QuoteWalk(trie_, terminals_.expressions(), goal_, found_).run(id, state, may_exit);
}

void TrieWalk::push(NodeId next, NodeId end, const DfaState* state, ActiveSlice active,
                    bool at_end) {
  // Field by field: copying a frame that was only just put together stalls the processor.
  Frame& frame = stack_.emplace_back();
  frame.next = next;
  frame.end = end;
  frame.state = state;
  frame.active.summary = active.summary;
  frame.active.length = active.length;
  frame.at_end = at_end;
}

[[gnu::flatten]] void TrieWalk::visit_all(NodeId first, NodeId end, const DfaState* start) {
  push(first, end, start, {}, false);
  while (!stack_.empty()) {
    Frame& frame = stack_.back();
    const auto [id, state] = seek(frame);
    ActiveSlice active{frame.active.summary, frame.active.length};
    const bool at_end = frame.at_end;
    frame.next = id + 1;
    if (frame.next >= frame.end) stack_.pop_back();
    if (state == nullptr) continue;

    if (++visits_ % kVisitsPerSpend == 0) {
      spend(kVisitsPerSpend / 2);
      found_.gave_up = visits_ > most_visits_;
      if (found_.gave_up) return;
    }
    found_.reaches_end |= state->accepting();
    const Trie::Node& node = trie_.node(id);
    if (state->is_quote()) [[unlikely]] {
      found_.inside.add(trie_.own(node));
      if (at_end) found_.exits.push_back(id);
      if (node.children > 0) walk_quote(id, *state, true);
      continue;
    }
    if (!visit(node, state, active)) continue;
    if (at_end) found_.exits.push_back(id);
    if (active.summary != nullptr && active.settles(node)) continue;
    push(node.first_child, node.first_child + node.children, state, active, state->accepting());
  }
}

std::pair<NodeId, const DfaState*> TrieWalk::seek(const Frame& frame) {
  const ClassSummary* summary = frame.active.summary;
  for (NodeId id = frame.next; id < frame.end; ++id) {
    if (summary != nullptr) {
      id += trie_.skip(id, summary->live | summary->onward);
      if (id >= frame.end) break;
      if (frame.active.settles(trie_.node(id))) continue;
    }
    if (const DfaState* state = terminals_.next(frame.state, trie_.label(id))) return {id, state};
    if (frame.at_end) found_.exits.push_back(id);
  }
  return {frame.end, nullptr};
}

bool TrieWalk::visit(const Trie::Node& node, const DfaState* state, ActiveSlice& active) {
  if (active.summary != nullptr) {
    const bool plain =
        (bit(node.char_class) & active.summary->plain) != 0 && node.depth <= active.length;
    if (!plain && node.pending > 0) found_.inside.add(trie_.own(node));
    // An unfinished character may yet turn out to be plain.
    if (plain || node.pending > 0) return node.children > 0;
    active = {};
  }
  if (state->expr() == nullptr && is_short_digits(node) && takes_digits(state, node.height)) {
    found_.inside.add(node.run);
    return false;
  }
  const ClassSummary* summary =
      node.children > 0 || node.depth == 1 ? summary_at(node, state) : nullptr;
  const bool whole = node.children == 0 || (summary != nullptr && all_plain(node, *summary));
  if (summary != nullptr) {
    found_.reaches_end |= summary->accepts;
    const TokenSlice slice{summary->plain, static_cast<std::uint8_t>(std::min<int>(
                                               node.depth + summary->length, kAnyLength))};
    // A subtree that needs no slice may still close the gap between two that do.
    if (can_slice(node, *summary) && (!whole || found_.inside.extends(node.run, slice))) {
      found_.inside.add(node.run, slice);
      found_.exits_complete &= whole || !summary->accepts;
      active = {summary, slice.length};
      return !whole;
    }
  }
  found_.inside.add(whole ? node.run : trie_.own(node));
  return !whole;
}

// Numbers have no expression to summarise, but their digits mostly lead to the same states.
bool TrieWalk::takes_digits(const DfaState* state, int count) {
  const DfaState* previous = nullptr;
  for (char digit = '0'; digit <= '9'; ++digit) {
    const DfaState* next = terminals_.next(state, digit);
    if (next == nullptr) return false;
    if (std::exchange(previous, next) == next) continue;
    found_.reaches_end |= next->accepting();
    if (count > 1 && !takes_digits(next, count - 1)) return false;
  }
  return true;
}

const ClassSummary* TrieWalk::summary_at(const Trie::Node& node, const DfaState* state) {
  if (!in_step(node, *state)) return nullptr;
  if (state->expr() != summarised_) {
    summarised_ = state->expr();
    summary_ = summaries_.find(summarised_, state->encoding());
  }
  if (summary_ == nullptr && node.run.size() >= kFewestToSummarise) {
    summary_ = &summaries_.get(summarised_, state->encoding());
  }
  return summary_;
}

// A slice tests whole tails, so what the node has of its tokens' tails must be plain too.
bool TrieWalk::can_slice(const Trie::Node& node, const ClassSummary& summary) const {
  if (node.depth > 2 || (bit(node.char_class) & summary.plain) == 0) return false;
  if (goal_ == Goal::exits && summary.accepts) return false;
  if (node.pending > 0) return true;
  const bool mostly_walked =
      (summary.onward & kLower) != 0 && summary.length < std::min(node.height, kShortestOpenSlice);
  return summary.length > 0 && !mostly_walked;
}

}  // namespace guideway::index

#include "index/walk.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::index {
namespace {

using terminal::DfaState;
using terminal::Phase;

// A subtree with fewer tokens than this is walked sooner than a profile is worked out.
constexpr std::uint32_t kFewestToProfile = 64;
// A profile that is shorter than this, and lets words go on, leaves most tokens to the walk.
constexpr std::uint8_t kShortestOpenSieve = 6;
constexpr std::size_t kVisitsPerSpend = 256;

// Whether the state's expression starts where the node's next character does.
bool in_step(const Trie::Node& node, const DfaState& state) {
  if (state.expr() == nullptr) return false;
  const terminal::DecoderState& position = state.decoder();
  if (node.pending == 0) return position.phase == Phase::boundary;
  return node.depth == 1 && position.phase == Phase::utf8 && position.settled &&
         position.digits == node.pending;
}

bool all_plain(const Trie::Node& node, const Profile& profile) {
  return (node.below & ~profile.plain) == 0 && node.height <= profile.length;
}

bool is_short_digits(const Trie::Node& node) {
  constexpr std::uint8_t kMostDigits = 3;
  return node.below == bit(kDigit) && node.height <= kMostDigits;
}

}  // namespace

Findings Walk::run(TrieCursor place, const DfaState* state, const TrieCursors& places) && {
  constexpr std::size_t kRoom = 32;
  stack_.reserve(kRoom);
  found_.inside.whole.reserve(kRoom);
  if (TrieCursors::is_node(place)) {
    const Trie::Node& node = trie_.node(TrieCursors::node_of(place));
    visit_all(node.first_child, node.first_child + node.children, state);
    return std::move(found_);
  }
  const std::span<const std::uint8_t> bytes = places.child_bytes(place);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (terminals_.next(state, bytes[i]) == nullptr) continue;
    for (const NodeId id : TrieCursors::branch(place, i)) visit_all(id, id + 1, state);
  }
  // The nodes of a union may lie beneath one another.
  std::ranges::sort(found_.exits);
  found_.exits.erase(std::unique(found_.exits.begin(), found_.exits.end()), found_.exits.end());
  return std::move(found_);
}

void Walk::push(NodeId next, NodeId end, const DfaState* state, Cover cover, bool at_end) {
  // Field by field: copying a frame that was only just put together stalls the processor.
  Frame& frame = stack_.emplace_back();
  frame.next = next;
  frame.end = end;
  frame.state = state;
  frame.cover.profile = cover.profile;
  frame.cover.length = cover.length;
  frame.at_end = at_end;
}

[[gnu::flatten]] void Walk::visit_all(NodeId first, NodeId end, const DfaState* start) {
  push(first, end, start, {}, false);
  while (!stack_.empty()) {
    Frame& frame = stack_.back();
    const auto [id, state] = seek(frame);
    Cover cover{frame.cover.profile, frame.cover.length};
    const bool at_end = frame.at_end;
    frame.next = id + 1;
    if (frame.next >= frame.end) stack_.pop_back();
    if (state == nullptr) continue;

    if (++visits_ % kVisitsPerSpend == 0) spend(kVisitsPerSpend / 2);
    found_.reaches_end |= state->accepting();
    const Trie::Node& node = trie_.node(id);
    if (!visit(node, state, cover)) continue;
    if (at_end) found_.exits.push_back(id);
    if (cover.profile != nullptr && cover.settles(node)) continue;
    push(node.first_child, node.first_child + node.children, state, cover, state->accepting());
  }
}

std::pair<NodeId, const DfaState*> Walk::seek(const Frame& frame) {
  const Profile* profile = frame.cover.profile;
  for (NodeId id = frame.next; id < frame.end; ++id) {
    if (profile != nullptr) {
      id += trie_.skip(id, profile->live | profile->onward);
      if (id >= frame.end) break;
      if (frame.cover.settles(trie_.node(id))) continue;
    }
    if (const DfaState* state = terminals_.next(frame.state, trie_.label(id))) return {id, state};
    if (frame.at_end) found_.exits.push_back(id);
  }
  return {frame.end, nullptr};
}

bool Walk::visit(const Trie::Node& node, const DfaState* state, Cover& cover) {
  if (cover.profile != nullptr) {
    const bool plain =
        (bit(node.char_class) & cover.profile->plain) != 0 && node.depth <= cover.length;
    if (!plain && node.pending > 0) found_.inside.add(trie_.own(node));
    // An unfinished character may yet turn out to be plain.
    if (plain || node.pending > 0) return node.children > 0;
    cover = {};
  }
  if (state->expr() == nullptr && is_short_digits(node) && takes_digits(state, node.height)) {
    found_.inside.add(node.run);
    return false;
  }
  const Profile* profile = node.children > 0 || node.depth == 1 ? profile_at(node, state) : nullptr;
  const bool whole = node.children == 0 || (profile != nullptr && all_plain(node, *profile));
  if (profile != nullptr) {
    found_.reaches_end |= profile->accepts;
    const Sieve sieve{profile->plain, static_cast<std::uint8_t>(
                                          std::min<int>(node.depth + profile->length, kAnyLength))};
    // A subtree that needs no sieve may still close the gap between two that do.
    if (can_sieve(node, *profile) && (!whole || found_.inside.extends(node.run, sieve))) {
      found_.inside.add(node.run, sieve);
      found_.exits_complete &= whole || !profile->accepts;
      cover = {profile, sieve.length};
      return !whole;
    }
  }
  found_.inside.add(whole ? node.run : trie_.own(node));
  return !whole;
}

// Numbers have no expression to profile, but their digits mostly lead to the same states.
bool Walk::takes_digits(const DfaState* state, int count) {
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

const Profile* Walk::profile_at(const Trie::Node& node, const DfaState* state) {
  if (!in_step(node, *state)) return nullptr;
  if (state->expr() != profiled_) {
    profiled_ = state->expr();
    profile_ = profiles_.find(profiled_, state->encoding());
  }
  if (profile_ == nullptr && node.run.size() >= kFewestToProfile) {
    profile_ = &profiles_.get(profiled_, state->encoding());
  }
  return profile_;
}

// A sieve tests whole tails, so what the node has of its tokens' tails must be plain too.
bool Walk::can_sieve(const Trie::Node& node, const Profile& profile) const {
  if (node.depth > 2 || (bit(node.char_class) & profile.plain) == 0) return false;
  if (goal_ == Goal::exits && profile.accepts) return false;
  if (node.pending > 0) return true;
  const bool mostly_walked =
      (profile.onward & kLower) != 0 && profile.length < std::min(node.height, kShortestOpenSieve);
  return profile.length > 0 && !mostly_walked;
}

}  // namespace guideway::index

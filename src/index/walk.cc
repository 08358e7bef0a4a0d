#include "index/walk.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::index {
namespace {

using terminal::Phase;
using terminal::State;

// A subtree with fewer tokens than this is walked sooner than a profile is worked out.
constexpr std::uint32_t kFewestToProfile = 64;
// An open profile shorter than this leaves most tokens to the walk.
constexpr std::uint8_t kShortestOpenSieve = 6;
constexpr std::size_t kVisitsPerSpend = 256;

// Whether the state's expression starts where the node's next character does.
bool in_step(const Trie::Node& node, const State& state) {
  if (state.expr() == nullptr) return false;
  const terminal::Position& position = state.position();
  if (node.pending == 0) return position.phase == Phase::boundary;
  return node.depth == 1 && position.phase == Phase::utf8 && position.settled &&
         position.digits == node.pending;
}

bool all_plain(const Trie::Node& node, const Profile& profile) {
  return (node.below & ~profile.plain) == 0 && node.height <= profile.length;
}

}  // namespace

Findings Walk::run(Place place, const State* state, const Places& places) && {
  if (Places::is_node(place)) {
    const Trie::Node& node = trie_.node(Places::node_of(place));
    visit_all({node.first_child, node.first_child + node.children, state, false, {}});
    return std::move(found_);
  }
  const std::span<const std::uint8_t> bytes = places.child_bytes(place);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (terminals_.next(state, bytes[i]) == nullptr) continue;
    for (const NodeId id : Places::branch(place, i)) visit_all({id, id + 1, state, false, {}});
  }
  // The nodes of a union may lie beneath one another.
  std::ranges::sort(found_.exits);
  found_.exits.erase(std::unique(found_.exits.begin(), found_.exits.end()), found_.exits.end());
  return std::move(found_);
}

void Walk::visit_all(const Frame& first) {
  stack_.push_back(first);
  while (!stack_.empty()) {
    Frame& frame = stack_.back();
    const State* state = nullptr;
    NodeId id = frame.next;
    for (; id < frame.end; ++id) {
      if (frame.cover.plain != 0 && frame.cover.settles(trie_.node(id))) continue;
      state = terminals_.next(frame.state, trie_.label(id));
      if (state != nullptr) break;
      if (frame.at_end) found_.exits.push_back(id);
    }
    const bool at_end = frame.at_end;
    const Cover cover = frame.cover;
    frame.next = id + 1;
    if (frame.next >= frame.end) stack_.pop_back();
    if (state == nullptr) continue;
    if (++visits_ % kVisitsPerSpend == 0) spend(kVisitsPerSpend / 2);
    if (!visit(trie_.node(id), state, cover) && at_end) found_.exits.push_back(id);
  }
}

bool Walk::visit(const Trie::Node& node, const State* state, Cover cover) {
  found_.reaches_end |= state->accepting();
  if ((bit(node.char_class) & cover.plain) != 0 && node.depth <= cover.length) {
    descend(node, state, cover);
    return false;
  }
  if (cover.plain != 0 && node.pending > 0) {  // The whole character may yet be plain.
    found_.inside.add(trie_.own(node));
    descend(node, state, cover);
    return false;
  }

  const Profile* profile = profile_at(node, state);
  const bool whole = node.children == 0 || (profile != nullptr && all_plain(node, *profile));
  cover = {};
  if (profile != nullptr && can_sieve(node, *profile)) {
    cover = sieve(node, *profile);
    found_.exits_complete &= whole || !profile->accepts;
  } else {
    found_.inside.add(whole ? node.run : trie_.own(node));
  }
  if (profile != nullptr) found_.reaches_end |= profile->accepts;
  if (!whole) descend(node, state, cover);
  return whole;
}

void Walk::descend(const Trie::Node& node, const State* state, const Cover& cover) {
  if (node.children == 0 || (cover.plain != 0 && cover.settles(node))) return;
  stack_.push_back(
      {node.first_child, node.first_child + node.children, state, state->accepting(), cover});
}

const Profile* Walk::profile_at(const Trie::Node& node, const State* state) {
  if (!in_step(node, *state)) return nullptr;
  if (state->expr() != profiled_) {
    profiled_ = state->expr();
    profile_ = profiles_.find(profiled_, state->spelling());
  }
  if (profile_ == nullptr && node.run.size() >= kFewestToProfile) {
    profile_ = &profiles_.get(profiled_, state->spelling());
  }
  return profile_ != nullptr && profile_->plain != 0 ? profile_ : nullptr;
}

// A sieve tests whole tails, so what the node has of its tokens' tails must be plain too.
bool Walk::can_sieve(const Trie::Node& node, const Profile& profile) const {
  if (node.depth > 2 || (bit(node.char_class) & profile.plain) == 0) return false;
  if (goal_ == Goal::exits && profile.accepts) return false;
  return !profile.open || profile.length >= std::min(node.height, kShortestOpenSieve);
}

Walk::Cover Walk::sieve(const Trie::Node& node, const Profile& profile) {
  const std::uint8_t length = std::min<int>(node.depth + profile.length, kAnyLength);
  found_.inside.add(node.run, {profile.plain, length});
  return {profile.plain, profile.live, length, profile.open};
}

}  // namespace guideway::index

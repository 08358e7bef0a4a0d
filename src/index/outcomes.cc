#include <utility>
#include <vector>

#include "index/index.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// Sorts tokens by the state in which they leave a terminal.
class Division {
 public:
  struct Group {
    const terminal::DfaState* state;
    std::vector<TokenId> tokens = {};
  };

  Division(Index& index, terminal::Store& terminals) : index_(index), terminals_(terminals) {}

  std::vector<Group> run(TrieCursor place, const terminal::DfaState* state) && {
    for (pending_ = {{place, state}}; !pending_.empty();) {
      const auto [parent, before] = pending_.back();
      pending_.pop_back();
      visit_children(parent, before);
    }
    return std::move(groups_);
  }

 private:
  void visit_children(TrieCursor parent, const terminal::DfaState* before) {
    const Trie& trie = index_.tables()->trie();
    const std::span<const std::uint8_t> bytes = index_.child_bytes(parent);
    spend(1 + bytes.size() / 4);
    for (std::uint32_t i = 0; i < bytes.size(); ++i) {
      const terminal::DfaState* after = terminals_.next(before, bytes[i]);
      if (after == nullptr) continue;
      const TrieCursor child =
          TrieCursors::is_node(parent)
              ? TrieCursors::at_node(trie.node(TrieCursors::node_of(parent)).first_child + i)
              : index_.child(parent, bytes[i]);
      for (const TokenId token : index_.tokens_at(child)) group_of(after).tokens.push_back(token);
      if (after->continues() && !index_.child_bytes(child).empty())
        pending_.emplace_back(child, after);
    }
  }

  Group& group_of(const terminal::DfaState* state) {
    if (groups_.empty() || groups_[latest_].state != state) {
      latest_ = numbers_.number({address_of(state)}).first;
      if (latest_ == groups_.size()) groups_.push_back({state});
    }
    return groups_[latest_];
  }

  Index& index_;
  terminal::Store& terminals_;
  std::vector<std::pair<TrieCursor, const terminal::DfaState*>> pending_;
  std::vector<Group> groups_;
  FlatSet<Ids<1>> numbers_;
  std::uint32_t latest_ = 0;
};

}  // namespace

std::span<const Outcome> Index::outcomes(TrieCursor place, const terminal::DfaState* state) {
  const std::uint64_t hash = hash_of(place.id(), state);
  const auto matches = [&](const KnownOutcomes& known) {
    return known.place == place && known.state == state;
  };
  if (const KnownOutcomes* known = outcomes_.find(hash, matches)) return known->outcomes;

  std::vector<Outcome> found;
  for (Division::Group& group : Division(*this, terminals_).run(place, state)) {
    spend(4 + group.tokens.size() / 8);
    found.push_back({group.state, keep(std::move(group.tokens))});
  }

  const std::lock_guard lock(mutex_);
  const auto make = [&] { return arena_.make<KnownOutcomes>(place, state, arena_.copy(found)); };
  return outcomes_.intern(hash, matches, make)->outcomes;
}

}  // namespace guideway::index

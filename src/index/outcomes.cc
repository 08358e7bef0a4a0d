#include <unordered_map>

#include "index/index.h"
#include "support/work.h"

namespace guideway::index {

std::span<const Outcome> Index::outcomes(Place place, const terminal::State* state) {
  const std::uint64_t hash = hash_of(place.id(), state);
  const auto matches = [&](const KnownOutcomes& known) {
    return known.place == place && known.state == state;
  };
  if (const KnownOutcomes* known = outcomes_.find(hash, matches)) return known->outcomes;

  std::unordered_map<const terminal::State*, std::vector<TokenId>> tokens_by_state;
  std::vector<std::pair<Place, const terminal::State*>> pending = {{place, state}};
  while (!pending.empty()) {
    const auto [parent, before] = pending.back();
    pending.pop_back();
    spend();
    for (const std::uint8_t byte : child_bytes(parent)) {
      const terminal::State* after = terminals_.next(before, byte);
      if (after == nullptr) continue;
      const Place next = child(parent, byte);
      if (const std::span<const TokenId> ending = tokens_at(next); !ending.empty()) {
        std::vector<TokenId>& tokens = tokens_by_state[after];
        tokens.insert(tokens.end(), ending.begin(), ending.end());
      }
      if (after->continues()) pending.emplace_back(next, after);
    }
  }
  std::vector<Outcome> found;
  found.reserve(tokens_by_state.size());
  for (auto& [after, tokens] : tokens_by_state) found.push_back({after, keep(std::move(tokens))});

  const std::lock_guard lock(mutex_);
  const auto make = [&] { return arena_.make<KnownOutcomes>(place, state, arena_.copy(found)); };
  return outcomes_.intern(hash, matches, make)->outcomes;
}

}  // namespace guideway::index

#include "matcher/closing/cuts.h"

#include <algorithm>

#include "support/hash.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::matcher {

const Cut& Cuts::of(const Text& text, index::Index& index, std::span<const TokenId> stops,
                    const Text& lead) {
  const End& end = end_for(stops);
  return *prepend(lead, prepend(text, &end.cut, index, end), index, end);
}

const Cuts::End& Cuts::end_for(std::span<const TokenId> stops) {
  spend(1 + stops.size() / 16);
  std::uint64_t hash = 0;
  for (const TokenId token : stops) hash = hash_of(hash, token);
  const auto matches = [&](const End& end) { return std::ranges::equal(end.stops, stops); };
  if (const End* known = ends_.find(hash, matches)) return *known;
  const std::lock_guard lock(mutex_);
  return *ends_.intern(hash, matches, [&] {
    const std::span<TokenId> sorted = arena_.copy(stops);
    std::ranges::sort(sorted);
    return arena_.make<End>(Cut{}, arena_.copy(stops), sorted);
  });
}

const Cut* Cuts::find(const Text* text, const Cut* rest) const {
  if (text->size == 0) return rest;
  const Known* found = known_.find(hash_of(text, rest), [&](const Known& known) {
    return known.text == text && known.rest == rest;
  });
  return found != nullptr ? found->cut : nullptr;
}

const Cut* Cuts::prepend(const Text& text, const Cut* rest, index::Index& index, const End& end) {
  if (const Cut* known = find(&text, rest)) return known;
  struct Part {
    const Text* text;
    const Cut* rest = nullptr;  // Set once its own parts are under way.
  };
  const std::lock_guard lock(mutex_);
  for (MeteredVector<Part> pending = {{&text}}; !pending.empty();) {
    const Part part = pending.back();
    pending.pop_back();
    spend(3);
    if (part.rest != nullptr) {
      known_.insert(hash_of(part.text, part.rest), arena_.make<Known>(part.text, part.rest, rest));
    } else if (const Cut* known = find(part.text, rest)) {
      rest = known;
    } else {
      pending.push_back({part.text, rest});
      if (part.text->left != nullptr) {
        pending.insert(pending.end(), {{part.text->left}, {part.text->right}});
      }
      for (std::size_t i = part.text->leaf.size(); i-- > 0;) {
        rest = prepend(part.text->leaf[i], rest, index, end);
      }
    }
  }
  return rest;
}

// One step of dynamic programming.
const Cut* Cuts::prepend(char32_t symbol, const Cut* rest, index::Index& index, const End& end) {
  Cut* cut = arena_.make<Cut>(rest, nullptr, symbol, -1, Cut::kImpossible);
  const auto is_stop = [&](TokenId token) {
    return std::ranges::binary_search(end.sorted_stops, token);
  };
  const auto offer = [&](TokenId token, const Cut* after, std::uint32_t cost) {
    if (cost < cut->cost || (cost == cut->cost && cost != Cut::kImpossible)) {
      *cut = {rest, after, symbol, token, cost};
    }
  };
  if (symbol >= Text::kFirstToken) {
    const auto token = static_cast<TokenId>(symbol - Text::kFirstToken);
    offer(token, rest, rest == &end.cut && is_stop(token) ? 1 : rest->cost + 1);
  }
  index::TrieCursor place = index.root();
  for (const Cut* at = cut; place && at != &end.cut && at->symbol < Text::kFirstToken;
       at = at->next) {
    spend();
    place = index.child(place, static_cast<std::uint8_t>(at->symbol));
    const std::span<const TokenId> tokens = index.tokens_at(place);
    const auto token = std::ranges::find_if_not(tokens, is_stop);
    if (token != tokens.end()) offer(*token, at->next, at->next->cost + 1);
  }
  return cut;
}

}  // namespace guideway::matcher

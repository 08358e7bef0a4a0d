#include "index/outcomes.h"

#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::index {

std::vector<Outcome> walk_outcomes(TrieCursors& cursors, terminal::Store& terminals,
                                   TokenSets& token_sets, TrieCursor cursor, DividedState start) {
  FlatSet<DividedState> states;
  std::vector<std::vector<TokenId>> groups;  // For each of those.
  for (std::vector<std::pair<TrieCursor, DividedState>> pending = {{cursor, start}};
       !pending.empty();) {
    const auto [parent, before] = pending.back();
    pending.pop_back();
    const std::span<const std::uint8_t> bytes = cursors.child_bytes(parent);
    spend(1 + bytes.size() / 4);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const DividedState after = after_byte(terminals, before, bytes[i]);
      if (after.first == nullptr) continue;
      const TrieCursor child = cursors.child_at(parent, i);
      if (const std::span<const TokenId> tokens = cursors.tokens_at(child); !tokens.empty()) {
        const auto [number, is_new] = states.number(after);
        if (is_new) groups.emplace_back();
        for (const TokenId token : tokens) groups[number].push_back(token);
      }
      if (after.first->continues() && !cursors.child_bytes(child).empty()) {
        pending.emplace_back(child, after);
      }
    }
  }
  std::vector<Outcome> outcomes;
  for (std::uint32_t i = 0; i < groups.size(); ++i) {
    spend(4 + groups[i].size() / 8);
    outcomes.push_back({states[i].first, token_sets.make(std::move(groups[i]))});
  }
  return outcomes;
}

}  // namespace guideway::index

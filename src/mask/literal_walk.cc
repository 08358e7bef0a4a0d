#include "mask/literal_walk.h"

#include <algorithm>
#include <utility>

#include "support/metered.h"
#include "support/work.h"

namespace guideway::mask {

using grammar::BitTree;
using grammar::LiteralCursor;

LiteralWalk::LiteralWalk(index::Index& index, Arena& arena, index::TrieCursor in_tokens,
                         LiteralCursor in_literals) {
  MeteredVector<Entry> entries;
  MeteredVector<Exit> exits;
  for (MeteredVector<std::pair<index::TrieCursor, LiteralCursor>> pending = {{in_tokens,
                                                                              in_literals}};
       !pending.empty();) {
    const std::pair<index::TrieCursor, LiteralCursor> from = pending.back();
    pending.pop_back();
    from.second.for_each_next([&](char byte, LiteralCursor next) {
      spend();
      const index::TrieCursor child = index.child(from.first, static_cast<std::uint8_t>(byte));
      if (!child) return;
      pending.emplace_back(child, next);
      for (const TokenId token : index.tokens_at(child)) {
        entries.push_back({token, next.node->first_literal, next.node->end_literal});
      }
      if (next.at_literal() && !index.child_bytes(child).empty()) {
        exits.push_back({child, next.node->first_literal});
      }
    });
  }
  std::ranges::sort(entries, {},
                    [](const Entry& e) { return std::pair(e.first_literal, ~e.end_literal); });
  for (std::uint32_t i = 1; i < entries.size(); ++i) {
    std::uint32_t outer = i - 1;
    while (outer != kNone && entries[outer].end_literal < entries[i].end_literal) {
      outer = entries[outer].outer;
    }
    entries[i].outer = outer;
  }
  entries_ = arena.copy(entries);
  exits_ = arena.copy(exits);
  live_tokens_ = arena.array<TokenId>(entries.size());
  live_entries_ = arena.array<std::uint32_t>(entries.size());
}

std::span<const TokenId> LiteralWalk::tokens(const BitTree& enabled) {
  const std::uint32_t before = enabled_ != nullptr ? enabled_->size() : 0;
  std::size_t work = 0;
  if (std::max(before, enabled.size()) - std::min(before, enabled.size()) > entries_.size() / 4) {
    for (; work < entries_.size(); ++work) revise(static_cast<std::uint32_t>(work), enabled);
  } else {
    BitTree::for_each_difference(enabled_, &enabled, [&](std::uint32_t literal) {
      const auto after = std::ranges::upper_bound(entries_, literal, {}, &Entry::first_literal);
      auto number = static_cast<std::uint32_t>(after - entries_.begin()) - 1;
      for (++work; number != kNone; number = entries_[number].outer) revise(number, enabled);
    });
  }
  enabled_ = &enabled;
  spend(work + live_ / 16);
  return live_tokens_.first(live_);
}

void LiteralWalk::revise(std::uint32_t number, const BitTree& enabled) {
  Entry& entry = entries_[number];
  if (enabled.has_any(entry.first_literal, entry.end_literal) == (entry.slot != kNone)) return;
  const bool was_live = entry.slot != kNone;
  const std::uint32_t slot = was_live ? entry.slot : live_++;
  const std::uint32_t moved = was_live ? live_entries_[--live_] : number;
  live_entries_[slot] = moved;
  live_tokens_[slot] = entries_[moved].token;
  entries_[moved].slot = slot;
  if (was_live) entry.slot = kNone;
}

}  // namespace guideway::mask

#include "mask/exclusion_walk.h"

#include "support/work.h"

namespace guideway::mask {

using parser::ScanItem;

const terminal::DfaState* ExclusionWalk::narrow(index::Index& index, terminal::Store& terminals,
                                                index::TrieCursor in_tokens, const ScanItem& item,
                                                bool skips_space) {
  dead_ends_.clear();
  if (skips_space) dead_ends_.emplace_back(" ");
  steps_.clear();
  if (item.cursor.at) push_steps(index, terminals, {in_tokens, item, 0, 0});
  while (!steps_.empty()) {
    const Step step = steps_.back();
    steps_.pop_back();
    path_.resize(step.depth);
    path_.back() = step.byte;
    if (avoids_exclusions(terminals, step.item)) {
      push_steps(index, terminals, step);
    } else {
      dead_ends_.push_back(path_);
    }
  }
  if (dead_ends_.empty()) return item.terminal;
  prefixes_.assign(dead_ends_.begin(), dead_ends_.end());
  return terminals.avoiding(item.terminal, prefixes_);
}

// Queues each byte that tokens, the terminal and the excluded literals all have next.
void ExclusionWalk::push_steps(index::Index& index, terminal::Store& terminals, const Step& from) {
  const ScanItem& item = from.item;
  const auto push = [&](char byte) {
    spend();
    const index::TrieCursor child = index.child(from.in_tokens, static_cast<std::uint8_t>(byte));
    const char end = item.edge->exclusions_end;
    if (!child || (end != 0 && byte != end && !index.may_hold(child, end))) return;
    ScanItem next = item;
    next.terminal = terminals.next(item.terminal, static_cast<std::uint8_t>(byte));
    if (next.terminal == nullptr) return;
    next.cursor = item.cursor.next(byte);
    if (next.cursor.at) steps_.push_back({child, next, from.depth + 1, byte});
  };
  item.cursor.for_each_matching(index.child_bytes(from.in_tokens), push);
}

}  // namespace guideway::mask

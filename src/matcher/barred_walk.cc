#include "matcher/barred_walk.h"

#include "support/work.h"

namespace guideway::matcher {

const terminal::DfaState* BarredWalk::narrow(index::Index& index, terminal::Store& terminals,
                                             index::TrieCursor place, const Thread& thread,
                                             bool skips_space) {
  dead_ends_.clear();
  if (skips_space) dead_ends_.emplace_back(" ");
  steps_.clear();
  if (thread.words.at) push_steps(index, terminals, {place, thread, 0, 0});
  while (!steps_.empty()) {
    const Step step = steps_.back();
    steps_.pop_back();
    path_.resize(step.depth);
    path_.back() = step.byte;
    if (is_unbarred(terminals, step.thread)) {
      push_steps(index, terminals, step);
    } else {
      dead_ends_.push_back(path_);
    }
  }
  if (dead_ends_.empty()) return thread.terminal;
  prefixes_.assign(dead_ends_.begin(), dead_ends_.end());
  return terminals.avoiding(thread.terminal, prefixes_);
}

// Queues each byte that tokens, the terminal and the barred words all have next.
void BarredWalk::push_steps(index::Index& index, terminal::Store& terminals, const Step& from) {
  const Thread& thread = from.thread;
  const auto push = [&](char byte) {
    spend();
    const index::TrieCursor child = index.child(from.place, static_cast<std::uint8_t>(byte));
    if (!child || (thread.edge->open_ended && byte != '"' && !index.may_hold(child, '"'))) return;
    Thread next = thread;
    next.terminal = terminals.next(thread.terminal, static_cast<std::uint8_t>(byte));
    if (next.terminal == nullptr) return;
    next.words = thread.words.next(byte);
    if (next.words.at) steps_.push_back({child, next, from.depth + 1, byte});
  };
  // The other short escapes are canonical, so they match only a word that has a backslash here.
  if (from.thread.words.escape == 1 && !thread.words.at.next('\\')) {
    push('u');
    push('/');
    return;
  }
  if (thread.words.escape != 0) {
    for (const std::uint8_t byte : index.child_bytes(from.place)) push(static_cast<char>(byte));
    return;
  }
  push('\\');
  thread.words.at.for_each_next([&](char byte, grammar::LiteralCursor /*next*/) {
    if (byte != '\\') push(byte);
  });
}

}  // namespace guideway::matcher

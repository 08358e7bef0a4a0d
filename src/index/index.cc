#include "index/index.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "support/check.h"
#include "support/work.h"

namespace guideway::index {

using terminal::DfaState;

Index::Index(const Vocabulary& vocabulary, terminal::Store& terminals, MemoryGauge* gauge)
    : Index(std::make_shared<const VocabularyTables>(vocabulary), terminals, gauge) {}

Index::Index(std::shared_ptr<const VocabularyTables> tables, terminal::Store& terminals,
             MemoryGauge* gauge)
    : tables_(std::move(tables)),
      mask_words_(tables_->mask_words()),
      terminals_(terminals),
      owns_root_entries_(terminals.claim_root_entries()),
      cursors_(tables_->trie(), gauge),
      summaries_(*tables_, terminals.expressions(), gauge),
      token_sets_(*tables_, gauge),
      unions_(token_sets_, mask_words_, gauge),
      arena_(gauge) {}

const std::uint32_t* Index::tokens_going_on_with(const std::bitset<256>& bytes) {
  Classes classes = bit(kMalformed);
  for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
    if (bytes[byte]) classes |= byte < 0x80 ? bit(kAsciiClasses[byte]) : kWide | bit(kUnfinished);
  }
  return token_sets_.outside_classes(~classes);
}

const Entry& Index::learn(TrieCursor cursor, const DfaState* state) {
  spend();
  const DfaState* truncated = terminals_.truncate_counts(state, tables_->trie().max_token_bytes());
  const Entry* known = find(cursor, truncated);
  const Entry& entry = known != nullptr ? *known : walk(cursor, truncated);
  if (truncated == state) return entry;
  if (is_kept_in_state(cursor)) {
    state->root_entry().store(&entry, std::memory_order_release);
    return entry;
  }
  const TrieCursor exit = entry.exit_.load(std::memory_order_acquire);
  return publish({cursor, state, entry.inside_, exit, entry.reaches_end_, &entry});
}

// A walk from the root gives way to a sweep once it has taken about half as long as that would.
WalkResult Index::walk_or_sweep(TrieCursor cursor, const DfaState* state, TrieWalk::Goal goal,
                                TrieSweep& sweep) {
  const auto walk_within = [&](std::size_t most_visits) {
    return TrieWalk(tables_->trie(), terminals_, summaries_, goal, most_visits)
        .run(cursor, state, cursors_);
  };
  constexpr std::size_t kFewVisits = 4096;
  const std::size_t patience = std::max(tables_->trie().node_count() / 16, kFewVisits);
  WalkResult found = walk_within(cursor == root() ? patience : kAnyWork);
  if (found.gave_up && !sweep.run({state, nullptr})) found = walk_within(kAnyWork);
  return found;
}

const Entry& Index::walk(TrieCursor cursor, const DfaState* state) {
  TrieSweep sweep(*tables_, terminals_);
  const WalkResult found = walk_or_sweep(cursor, state, TrieWalk::Goal::tokens, sweep);
  if (found.gave_up) {
    return publish({cursor, state, sweep.inside(token_sets_),
                    sweep.reaches_end() ? cursors_.before(sweep.exits()) : TrieCursor(),
                    sweep.reaches_end(), nullptr});
  }
  const TrieCursor exit = found.exits_complete ? cursors_.before(found.exits) : Entry::kUnknownExit;
  const TokenSet inside =
      state->is_quote() ? token_sets_.build(found.inside) : token_sets_.make(found.inside);
  return publish({cursor, state, inside, exit, found.reaches_end, nullptr});
}

// Gives the entry that another thread published first, if one did.
const Entry& Index::publish(const Entry& entry) {
  GUIDEWAY_DCHECK(entry.bitmap() == nullptr || entry.list().empty());
  GUIDEWAY_DCHECK(address_of(entry.bitmap()) % (Bitmap::kLineWords * sizeof(std::uint32_t)) == 0);
  const MutexLock lock(mutex_);
  if (const Entry* known = find(entry.cursor_, entry.state_)) return *known;
  const auto* copy = new (arena_.allocate(sizeof(Entry), alignof(Entry))) Entry(
      entry.cursor_, entry.state_, entry.inside_, entry.exit_, entry.reaches_end_, entry.original_);
  if (is_kept_in_state(entry.cursor_)) {
    entry.state_->root_entry().store(copy, std::memory_order_release);
  } else {
    entries_.insert(hash_of(entry.cursor_.id(), entry.state_), copy);
  }
  return *copy;
}

TrieCursor Index::learn_exit(const Entry& entry) {
  TrieCursor found;
  if (entry.original_ != nullptr) {
    found = exit(*entry.original_);
  } else {
    TrieSweep sweep(*tables_, terminals_);
    const WalkResult walked =
        walk_or_sweep(entry.cursor_, entry.state_, TrieWalk::Goal::exits, sweep);
    found = walked.gave_up ? cursors_.before(sweep.exits()) : cursors_.before(walked.exits);
  }
  // Walks may differ in what they leave out, so every thread uses the first result.
  TrieCursor first = Entry::kUnknownExit;
  return entry.exit_.compare_exchange_strong(first, found) ? found : first;
}

// Whether a walk of so many tokens would take longer than a sweep of them all.
bool Index::is_wide(const TokenSet& tokens) const {
  std::size_t count = tokens.list.size();
  for (std::size_t i = 0; tokens.bitmap != nullptr && i < mask_words_; ++i) {
    count += std::popcount(tokens.bitmap[i]);
  }
  return count > tables_->trie().token_count() / 8;
}

std::span<const Outcome> Index::outcomes(TrieCursor cursor, const DfaState* state,
                                         const DfaState* divider) {
  if (const auto* known = outcomes_.find({cursor, state, divider})) return *known;
  TrieSweep sweep(*tables_, terminals_);
  const bool is_swept = cursor == root() && !state->is_quote() &&
                        is_wide(scan(cursor, state).tokens()) && sweep.run({state, divider});
  const std::vector<Outcome> found =
      is_swept ? sweep.outcomes(token_sets_)
               : walk_outcomes(cursors_, terminals_, token_sets_, cursor, {state, divider});
  const MutexLock lock(mutex_);
  return outcomes_.insert({cursor, state, divider}, arena_.copy(found));
}

}  // namespace guideway::index

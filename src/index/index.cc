#include "index/index.h"

#include <utility>
#include <vector>
#include <bit>
#include <optional>

#include "index/trie_walk.h"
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

const Entry& Index::walk(TrieCursor cursor, const DfaState* state) {
  const WalkResult found = TrieWalk(tables_->trie(), terminals_, summaries_, TrieWalk::Goal::tokens)
                               .run(cursor, state, cursors_);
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
    found = cursors_.before(TrieWalk(tables_->trie(), terminals_, summaries_, TrieWalk::Goal::exits)
                                .run(entry.cursor_, entry.state_, cursors_)
                                .exits);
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
  std::optional<std::vector<Outcome>> found;
  if (cursor == root() && !state->is_quote() && is_wide(scan(cursor, state).tokens())) {
    found = sweep_outcomes(*tables_, terminals_, token_sets_, {state, divider});
  }
  if (!found) found = walk_outcomes(cursors_, terminals_, token_sets_, cursor, {state, divider});
  const MutexLock lock(mutex_);
  return outcomes_.insert({cursor, state, divider}, arena_.copy(*found));
}

}  // namespace guideway::index

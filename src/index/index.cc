#include "index/index.h"

#include <utility>

#include "index/walk.h"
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
      owns_notes_(terminals.claim_notes()),
      places_(tables_->trie(), gauge),
      profiles_(*tables_, terminals.expressions(), gauge),
      token_sets_(*tables_, gauge),
      unions_(token_sets_, mask_words_, gauge),
      arena_(gauge) {}

const Entry& Index::learn(TrieCursor place, const DfaState* state) {
  spend();
  const DfaState* twin = terminals_.truncate_counts(state, tables_->trie().max_token_bytes());
  const Entry* known = find(place, twin);
  const Entry& entry = known != nullptr ? *known : walk(place, twin);
  if (twin == state) return entry;
  if (uses_note(place)) {
    state->note().store(&entry, std::memory_order_release);
    return entry;
  }
  const TrieCursor exit = entry.exit_.load(std::memory_order_acquire);
  return publish({place, state, entry.inside_, exit, entry.reaches_end_, &entry});
}

const Entry& Index::walk(TrieCursor place, const DfaState* state) {
  const Findings found =
      Walk(tables_->trie(), terminals_, profiles_, Walk::Goal::tokens).run(place, state, places_);
  const TrieCursor exit = found.exits_complete ? places_.before(found.exits) : Entry::kUnknownExit;
  return publish({place, state, token_sets_.make(found.inside), exit, found.reaches_end, nullptr});
}

// Gives the entry that another thread published first, if one did.
const Entry& Index::publish(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  if (const Entry* known = find(entry.place_, entry.state_)) return *known;
  const auto* copy = new (arena_.allocate(sizeof(Entry), alignof(Entry))) Entry(
      entry.place_, entry.state_, entry.inside_, entry.exit_, entry.reaches_end_, entry.original_);
  if (uses_note(entry.place_)) {
    entry.state_->note().store(copy, std::memory_order_release);
  } else {
    entries_.insert(hash_of(entry.place_.id(), entry.state_), copy);
  }
  return *copy;
}

TrieCursor Index::learn_exit(const Entry& entry) {
  TrieCursor found;
  if (entry.original_ != nullptr) {
    found = exit(*entry.original_);
  } else {
    found = places_.before(Walk(tables_->trie(), terminals_, profiles_, Walk::Goal::exits)
                               .run(entry.place_, entry.state_, places_)
                               .exits);
  }
  // Walks may differ in what they leave out, so the first to finish speaks for all.
  TrieCursor first = Entry::kUnknownExit;
  return entry.exit_.compare_exchange_strong(first, found) ? found : first;
}

}  // namespace guideway::index

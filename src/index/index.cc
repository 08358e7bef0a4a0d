#include "index/index.h"

#include <utility>

#include "index/walk.h"
#include "support/work.h"

namespace guideway::index {

using terminal::State;

Index::Index(const Vocabulary& vocabulary, terminal::Store& terminals, MemoryGauge* gauge)
    : Index(std::make_shared<const Lexicon>(vocabulary), terminals, gauge) {}

Index::Index(std::shared_ptr<const Lexicon> lexicon, terminal::Store& terminals, MemoryGauge* gauge)
    : lexicon_(std::move(lexicon)),
      mask_words_(lexicon_->mask_words()),
      terminals_(terminals),
      owns_notes_(terminals.claim_notes()),
      places_(lexicon_->trie(), gauge),
      profiles_(*lexicon_, terminals.expressions(), gauge),
      token_sets_(*lexicon_, gauge),
      blends_(token_sets_, mask_words_, gauge),
      arena_(gauge) {}

const Entry& Index::learn(Place place, const State* state) {
  spend();
  const State* twin = terminals_.within_horizon(state, lexicon_->trie().horizon());
  const Entry* known = find(place, twin);
  const Entry& entry = known != nullptr ? *known : walk(place, twin);
  if (twin == state) return entry;
  if (uses_note(place)) {
    state->note().store(&entry, std::memory_order_release);
    return entry;
  }
  const Place exit = entry.exit_.load(std::memory_order_acquire);
  return publish({place, state, entry.inside_, exit, entry.reaches_end_, &entry});
}

const Entry& Index::walk(Place place, const State* state) {
  const Findings found =
      Walk(lexicon_->trie(), terminals_, profiles_, Walk::Goal::tokens).run(place, state, places_);
  const Place exit = found.exits_complete ? places_.before(found.exits) : Entry::kUnknownExit;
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

Place Index::learn_exit(const Entry& entry) {
  Place found;
  if (entry.original_ != nullptr) {
    found = exit(*entry.original_);
  } else {
    found = places_.before(Walk(lexicon_->trie(), terminals_, profiles_, Walk::Goal::exits)
                               .run(entry.place_, entry.state_, places_)
                               .exits);
  }
  // Walks may differ in what they leave out, so the first to finish speaks for all.
  Place first = Entry::kUnknownExit;
  return entry.exit_.compare_exchange_strong(first, found) ? found : first;
}

}  // namespace guideway::index

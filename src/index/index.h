#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "index/profile.h"
#include "index/token_set_union.h"
#include "index/token_sets.h"
#include "index/trie_cursor.h"
#include "index/vocabulary_tables.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "terminal/store.h"

namespace guideway::index {

// The tokens that go on from a place by one byte or more, read by one terminal state.
class Entry {
 public:
  // Those whose every remaining byte the terminal takes: a whole mask if they are many, else null.
  // Equal masks are one pointer. Each is aligned to 64 bytes, and padded with zeros to a multiple.
  const std::uint32_t* bitmap() const { return inside_.bitmap; }
  // The same tokens, if they are few, in order.
  std::span<const TokenId> list() const { return inside_.list; }
  const TokenSet& tokens() const { return inside_; }
  // False only if the terminal accepts after none of the bytes of any token.
  bool reaches_end() const { return reaches_end_; }

 private:
  friend class Index;

  // The root is nobody's exit.
  static constexpr TrieCursor kUnknownExit = TrieCursors::at_node(Trie::kRoot);

  Entry(TrieCursor place, const terminal::DfaState* state, TokenSet inside, TrieCursor exit,
        bool reaches_end, const Entry* original)
      : place_(place),
        state_(state),
        inside_(inside),
        exit_(exit),
        original_(original),
        reaches_end_(reaches_end) {}

  TrieCursor place_;
  const terminal::DfaState* state_;
  TokenSet inside_;
  mutable std::atomic<TrieCursor> exit_;
  const Entry* original_;  // The entry that this one repeats for another state, if any.
  bool reaches_end_;
};

// Those of an entry's own tokens that leave the terminal in one state.
struct Outcome {
  const terminal::DfaState* state;
  TokenSet tokens;
};

// Memoises which tokens fit which terminal states. It never sees a grammar, so one index serves
// every constraint of a vocabulary. Any number of threads may use it at once; hits take no lock.
//
// The first index over a terminal store finds its entries soonest. The gauge counts all that grows
// with use, which the tables does not.
class Index {
 public:
  Index(const Vocabulary& vocabulary, terminal::Store& terminals, MemoryGauge* gauge = nullptr);
  // Starts with nothing memoised, from the tables() of another index.
  Index(std::shared_ptr<const VocabularyTables> tables, terminal::Store& terminals,
        MemoryGauge* gauge = nullptr);

  const std::shared_ptr<const VocabularyTables>& tables() const { return tables_; }

  TrieCursor root() const { return TrieCursors::at_node(Trie::kRoot); }
  std::size_t mask_words() const { return mask_words_; }
  void prefetch(TrieCursor place) const { places_.prefetch(place); }
  TrieCursor child(TrieCursor place, std::uint8_t byte) { return places_.child(place, byte); }
  // The bytes for which child() holds a token, in order.
  std::span<const std::uint8_t> child_bytes(TrieCursor place) { return places_.child_bytes(place); }
  // The tokens that have no byte left at the place.
  std::span<const TokenId> tokens_at(TrieCursor place) { return places_.tokens_at(place); }
  // False only if no token has this ASCII byte anywhere after the place.
  bool may_hold(TrieCursor place, char byte) const {
    if (place == root() || !TrieCursors::is_node(place)) return true;
    const Classes wanted = bit(kAsciiClasses[byte]) | bit(kMalformed);
    return (tables_->trie().node(TrieCursors::node_of(place)).below & wanted) != 0;
  }

  const Entry& scan(TrieCursor place, const terminal::DfaState* state) {
    const Entry* known = find(place, state);
    return known != nullptr ? *known : learn(place, state);
  }

  // What remains of the entry's tokens wherever the terminal accepts after one byte or more, and
  // the token has bytes left. May be empty. It may leave out tokens that the entry itself allows.
  TrieCursor exit(const Entry& entry) {
    const TrieCursor known = entry.exit_.load(std::memory_order_acquire);
    return known != Entry::kUnknownExit ? known : learn_exit(entry);
  }

  // The tokens of scan(place, state), divided. The first call walks every one of them.
  std::span<const Outcome> outcomes(TrieCursor place, const terminal::DfaState* state);

  // Keeps some tokens in the form in which masks take them.
  TokenSet keep(std::vector<TokenId> tokens) { return token_sets_.make(std::move(tokens)); }
  const std::uint32_t* keep(std::span<const std::uint32_t> mask) {
    return token_sets_.keep(Bitmap(mask));
  }

  TokenSetUnions& unions() { return unions_; }

 private:
  struct KnownOutcomes {
    TrieCursor place;
    const terminal::DfaState* state;
    std::span<const Outcome> outcomes;
  };

  bool uses_note(TrieCursor place) const { return place == root() && owns_notes_; }

  const Entry* find(TrieCursor place, const terminal::DfaState* state) const {
    if (uses_note(place)) {
      return static_cast<const Entry*>(state->note().load(std::memory_order_acquire));
    }
    return entries_.find(hash_of(place.id(), state), [&](const Entry& entry) {
      return entry.place_ == place && entry.state_ == state;
    });
  }

  const Entry& learn(TrieCursor place, const terminal::DfaState* state);
  const Entry& walk(TrieCursor place, const terminal::DfaState* state);
  const Entry& publish(const Entry& entry);
  TrieCursor learn_exit(const Entry& entry);

  std::shared_ptr<const VocabularyTables> tables_;
  std::size_t mask_words_;
  terminal::Store& terminals_;
  bool owns_notes_;  // The entry of each state at the root is then that state's note.
  TrieCursors places_;
  Profiles profiles_;
  TokenSets token_sets_;
  TokenSetUnions unions_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const Entry> entries_{arena_};
  InternTable<const KnownOutcomes> outcomes_{arena_};
};

}  // namespace guideway::index

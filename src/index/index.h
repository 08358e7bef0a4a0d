#pragma once

// The token index: which tokens fit a terminal in a given state. It is Willard and Louf's index,
// but filled lazily, and keyed by terminal states that all constraints share and not by the states
// of one grammar. So a new schema finds most of its entries already there.
//
// scan(cursor, state) divides the tokens at a trie cursor into three groups: those that end inside
// the terminal, those that run on past its end, and those that it refuses. The first are the
// Entry's tokens. The second are its exit, which is again a cursor, so the caller scans that with
// whatever may follow the terminal. Inside a JSON string, the token `abc` is in the entry, and
// `c",` is in the exit with `,` still to read.
//
// The parts:
//   VocabularyTables  the Trie, and bitmaps of the tokens by rank, class and length. Immutable.
//   TrieCursors       interned unions of trie nodes.
//   ClassSummaries    the classes of characters that a state takes freely.
//   TrieWalk          one scan, which uses those summaries to skip most of the trie.
//   TrieSweep         the same where they spare too little, by a plain pass over all nodes.
//   QuoteWalk         the part of a scan that is inside a quote, which follows the source instead.
//   TokenSets         turns what a walk found into a list or an interned bitmap.
//   TokenSetUnions    writes several such sets into a mask.
//
// An entry's tokens are exact. Two shortcuts keep them so:
//  - A state is first replaced by one whose counts are truncated at the length of the longest
//    token. No token can tell the two apart, so they share an entry.
//  - A summary only vouches for tokens that the state surely takes or surely refuses. All others
//    are walked byte by byte.
// An exit may leave out a token that the entry allows anyway, since the mask has it either way.
//
// Memory: entries, cursors and token sets are in arenas of the Index and its parts, and last as
// long as it does. The gauge counts those. It does not count the tables, which indexes may share.
//
// Threads: hits take no lock. A miss is worked out with no lock held, and each part takes its own
// mutex only to store a result. Threads that race all go on with the first result to be stored.

#include <atomic>
#include <bitset>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "index/class_summary.h"
#include "index/outcomes.h"
#include "index/token_set_union.h"
#include "index/token_sets.h"
#include "index/trie_cursor.h"
#include "index/trie_sweep.h"
#include "index/trie_walk.h"
#include "index/vocabulary_tables.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/memo.h"
#include "support/mutex.h"
#include "support/serial.h"
#include "terminal/store.h"

namespace guideway::index {

// The tokens that go on from a cursor by one byte or more, read by one terminal state.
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

  // Marks an exit that has not been worked out. The root is never a real one.
  static constexpr TrieCursor kUnknownExit = TrieCursors::at_node(Trie::kRoot);

  Entry(TrieCursor cursor, const terminal::DfaState* state, TokenSet inside, TrieCursor exit,
        bool reaches_end, const Entry* original)
      : cursor_(cursor),
        state_(state),
        inside_(inside),
        exit_(exit),
        original_(original),
        reaches_end_(reaches_end) {}

  TrieCursor cursor_;
  const terminal::DfaState* state_;
  TokenSet inside_;
  mutable std::atomic<TrieCursor> exit_;
  const Entry* original_;  // The entry of the state with truncated counts, if it is a copy of that.
  bool reaches_end_;
};

// Memoises which tokens fit which terminal states. Any number of threads may use it at once. The
// terminal store must outlive it. Several indexes may share a store, but only the first keeps its
// entries for the root in the states themselves, which makes those hits quicker.
class Index {
 public:
  Index(const Vocabulary& vocabulary, terminal::Store& terminals, MemoryGauge* gauge = nullptr);
  // Starts with nothing memoised, from the tables() of another index.
  Index(std::shared_ptr<const VocabularyTables> tables, terminal::Store& terminals,
        MemoryGauge* gauge = nullptr);

  const std::shared_ptr<const VocabularyTables>& tables() const { return tables_; }

  TrieCursor root() const { return TrieCursors::at_node(Trie::kRoot); }
  std::size_t mask_words() const { return mask_words_; }
  // Another index may come to have the same address, but never this.
  std::uint64_t serial() const { return serial_; }
  void prefetch(TrieCursor cursor) const { cursors_.prefetch(cursor); }
  TrieCursor child(TrieCursor cursor, std::uint8_t byte) { return cursors_.child(cursor, byte); }
  // The bytes for which child() holds a token, in order.
  std::span<const std::uint8_t> child_bytes(TrieCursor cursor) {
    return cursors_.child_bytes(cursor);
  }
  // The tokens that have no byte left at the cursor.
  std::span<const TokenId> tokens_at(TrieCursor cursor) { return cursors_.tokens_at(cursor); }
  // The cursor after so many bytes from the root.
  TrieCursor after(std::string_view bytes) {
    TrieCursor cursor = root();
    for (std::size_t i = 0; i < bytes.size() && cursor; ++i) {
      cursor = child(cursor, static_cast<std::uint8_t>(bytes[i]));
    }
    return cursor;
  }
  // In no order.
  std::span<const TokenId> tokens_starting_with(std::string_view bytes) {
    const TrieCursor cursor = after(bytes);
    const Trie& trie = tables_->trie();
    return cursor ? trie.tokens(trie.node(TrieCursors::node_of(cursor)).run)
                  : std::span<const TokenId>();
  }
  // False only if no token has this ASCII byte anywhere after the cursor.
  bool may_hold(TrieCursor cursor, char byte) const {
    if (cursor == root() || !TrieCursors::is_node(cursor)) return true;
    const Classes wanted = bit(kAsciiClasses[byte]) | bit(kMalformed);
    return (tables_->trie().node(TrieCursors::node_of(cursor)).below & wanted) != 0;
  }

  // A bitmap of at least the tokens that have one of these bytes after their first character.
  const std::uint32_t* tokens_going_on_with(const std::bitset<256>& bytes);

  const Entry& scan(TrieCursor cursor, const terminal::DfaState* state) {
    const Entry* known = find(cursor, state);
    return known != nullptr ? *known : learn(cursor, state);
  }

  // What remains of the entry's tokens wherever the terminal accepts after one byte or more, and
  // the token has bytes left. May be empty. It may leave out tokens that the entry itself allows.
  TrieCursor exit(const Entry& entry) {
    const TrieCursor known = entry.exit_.load(std::memory_order_acquire);
    return known != Entry::kUnknownExit ? known : learn_exit(entry);
  }

  // The tokens of scan(cursor, state), grouped by the state in which they leave the terminal. The
  // first call reads every one of them.
  // With a `divider`, which takes all the tokens that the state does, they are divided by where
  // they leave that one too, so one state may have several outcomes.
  std::span<const Outcome> outcomes(TrieCursor cursor, const terminal::DfaState* state,
                                    const terminal::DfaState* divider = nullptr);

  // Keeps some tokens in the form in which masks take them.
  TokenSet keep(std::vector<TokenId> tokens) { return token_sets_.make(std::move(tokens)); }
  const std::uint32_t* keep(std::span<const std::uint32_t> mask) {
    return token_sets_.keep(Bitmap(mask));
  }

  TokenSetUnions& unions() { return unions_; }

 private:
  bool is_kept_in_state(TrieCursor cursor) const { return cursor == root() && owns_root_entries_; }

  const Entry* find(TrieCursor cursor, const terminal::DfaState* state) const {
    if (is_kept_in_state(cursor)) return state->root_entry().load(std::memory_order_acquire);
    return entries_.find(hash_of(cursor.id(), state), [&](const Entry& entry) {
      return entry.cursor_ == cursor && entry.state_ == state;
    });
  }

  const Entry& learn(TrieCursor cursor, const terminal::DfaState* state);
  const Entry& walk(TrieCursor cursor, const terminal::DfaState* state);
  // If the result says that the walk gave up, the sweep has run.
  WalkResult walk_or_sweep(TrieCursor cursor, const terminal::DfaState* state, TrieWalk::Goal goal,
                           TrieSweep& sweep);
  const Entry& publish(const Entry& entry);
  bool is_wide(const TokenSet& tokens) const;
  TrieCursor learn_exit(const Entry& entry);

  std::shared_ptr<const VocabularyTables> tables_;
  std::size_t mask_words_;
  std::uint64_t serial_ = next_serial();
  terminal::Store& terminals_;
  bool owns_root_entries_;  // Whether it may use DfaState::root_entry().
  TrieCursors cursors_;
  ClassSummaries summaries_;
  TokenSets token_sets_;
  TokenSetUnions unions_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  SharedInternTable<const Entry> entries_{arena_};
  Memo<std::tuple<TrieCursor, const terminal::DfaState*, const terminal::DfaState*>,
       std::span<const Outcome>>
      outcomes_{arena_};
};

}  // namespace guideway::index

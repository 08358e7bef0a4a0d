#pragma once

// Terminals: the automata over bytes that a grammar's edges read. There are three kinds of state.
//  - Text. A regular language of code points, and the state of a decoder for UTF-8 or for a JSON
//    string with its quotes and escapes. Tokens may end inside a character, so automata must too.
//  - Number. A number::Prefix.
//  - Avoiding. Another state, less the strings that start with some prefixes.
//
// The automata are one lazy DFA. A state has a slot for each of its byte classes, which is filled
// when that transition is first taken. States are interned by content and not by terminal, so all
// the constraints of a cache share them, and with them their entries in the token index.
//
// A quote has a new state at nearly every step, so its states are made as cheaply as can be: their
// classes come from the source and not from derivatives, and after() makes none on its way.
//
// Invariant: no state is dead. From each, some string leads to an accepting state, and a byte that
// would break this gives null. For text, this follows from regular::Store::transitions(), and from
// taking a byte inside a character only if some character that starts so has a transition. For
// numbers, every Prefix has it. For an avoiding state, a search checks it before the state is made.
//
// Memory: states are in the store's arena. They point into the stores of expressions and numbers,
// which must outlive this one.
//
// Threads: a known transition is one atomic load. A new state is worked out with no lock held, and
// only interning it takes the mutex, under which nothing else is locked. Threads that race to fill
// a slot store the same interned state.

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/check.h"
#include "support/intern_table.h"
#include "support/memo.h"
#include "support/mutex.h"
#include "terminal/byte_classes.h"
#include "terminal/decoder.h"

namespace guideway::index {
class Entry;
}  // namespace guideway::index

namespace guideway::terminal {

class DfaState;

// One call of Store::avoiding() and its result, interned.
struct Avoidance {
  const DfaState* base;                        // Never an avoiding state itself.
  std::span<const std::string_view> prefixes;  // Sorted, and none of them empty.
  const DfaState* result;  // Null if no string is left, and `base` if no prefix can even start.
};

// A state of a byte automaton, interned. An accepting state can be reached from every state.
class DfaState {
 public:
  DfaState(const DfaState&) = delete;
  DfaState& operator=(const DfaState&) = delete;

  bool accepting() const { return accepting_; }
  // Whether any byte may follow.
  bool continues() const { return continues_; }
  // Whether Store::partial_derivatives() is worth calling. If this is false, that gives none.
  bool may_split() const { return may_split_; }
  // Whether it is between characters of a regular::is_quote() language, each with one spelling.
  bool is_quote() const { return is_quote_; }
  // regular::far_count() of its characters. It is kUnbounded where there is no expr().
  std::uint32_t far_count() const { return far_count_; }

  // False only if the byte cannot follow. It builds nothing.
  bool may_take(std::uint8_t byte) const { return classes_->class_of[byte] != 0; }

  // By byte. Those of one class lead to one state, and those of class 0 cannot follow.
  std::span<const std::uint8_t, 256> classes() const { return classes_->class_of; }

  // The characters that may follow; null in a number, under avoiding() and after a closing quote.
  // Inside a character, they follow that character if the decoder is settled, and otherwise they
  // start with it.
  const regular::Expr* expr() const { return kind() == Kind::text ? language_.expr : nullptr; }
  // Null outside a number.
  const number::Prefix* number() const {
    return kind() == Kind::number ? language_.prefix : nullptr;
  }
  // These two mean something only where expr() is not null.
  Encoding encoding() const { return classes_->encoding; }
  const DecoderState& decoder() const { return classes_->decoder; }

  // The state's entry in the token index for whole tokens, or null. That is the commonest lookup of
  // all, so it is kept here and not in a hash table. This module never reads it: it belongs to the
  // index that won Store::claim_root_entries().
  std::atomic<const index::Entry*>& root_entry() const { return root_entry_; }

 private:
  friend class Store;
  using Kind = ByteClasses::Kind;
  using Target = std::atomic<const DfaState*>;

  // What may follow. kind() says which member is set.
  union Language {
    const regular::Expr* expr;
    const number::Prefix* prefix;
    const Avoidance* avoidance;
  };

  constexpr DfaState(const ByteClasses* classes, Language language, bool accepting, bool continues)
      : classes_(classes), language_(language), accepting_(accepting), continues_(continues) {}

  Kind kind() const { return classes_->kind; }
  // Null unless it is an avoiding state.
  const Avoidance* avoidance() const {
    return kind() == Kind::avoiding ? language_.avoidance : nullptr;
  }

  // One target for each byte class follows the state in memory.
  Target& target(std::size_t byte_class) const {
    GUIDEWAY_DCHECK(byte_class < classes_->count);
    return reinterpret_cast<Target*>(const_cast<DfaState*>(this) + 1)[byte_class];
  }

  const ByteClasses* classes_;
  Language language_;
  mutable std::atomic<const index::Entry*> root_entry_ = nullptr;
  bool accepting_;
  bool continues_;
  bool may_split_ = false;
  bool is_quote_ = false;
  std::uint32_t far_count_ = regular::kUnbounded;
};

// Owns the automata of all terminals, and builds them as they are walked. Any number of threads
// may use it at once.
class Store {
 public:
  Store(regular::Store& expressions, number::Store& numbers, MemoryGauge* gauge = nullptr);

  // Each gives a start state, or null for a language with no strings.
  const DfaState* text(const regular::Expr* language, Encoding encoding);
  const DfaState* number(const number::Set* set);
  // What `state` accepts, less every string that starts with one of `prefixes`.
  const DfaState* avoiding(const DfaState* state, std::span<const std::string_view> prefixes);

  // Null if no string continues that way. A known transition is inline and takes no lock.
  const DfaState* next(const DfaState* state, std::uint8_t byte) {
    const DfaState* target =
        state->target(state->classes_->class_of[byte]).load(std::memory_order_acquire);
    if (target != &kUnknown) [[likely]] {
      return target;
    }
    return learn_next(state, byte);
  }

  // next() for each byte in turn.
  const DfaState* after(const DfaState* state, std::string_view bytes) {
    if (state != nullptr && state->is_quote()) state = skip_in_quote(state, bytes);
    for (std::size_t i = 0; i < bytes.size() && state != nullptr; ++i) {
      state = next(state, bytes[i]);
    }
    return state;
  }

  // A state that takes and accepts the same strings of up to `max_bytes` bytes, and stands for many
  // that differ only in larger counts. See regular::Store::truncate_counts().
  const DfaState* truncate_counts(const DfaState* state, std::uint32_t max_bytes);

  // The state that differs only in having this far_count(). See regular::Store::with_far_count().
  const DfaState* with_far_count(const DfaState* state, std::uint32_t count);
  // States that have this one's strings between them and lead to far fewer states, or none. See
  // regular::Store::partial_derivatives().
  std::span<const DfaState* const> partial_derivatives(const DfaState* state);

  // True for the first caller alone, who may then use DfaState::root_entry().
  bool claim_root_entries() { return !root_entries_claimed_.exchange(true); }

  regular::Store& expressions() const { return expressions_; }

 private:
  using Prefixes = std::span<const std::string_view>;

  static const DfaState kUnknown;  // The target of a transition not yet worked out.

  const DfaState* learn_next(const DfaState* state, std::uint8_t byte);
  const DfaState* next_in_text(const regular::Expr* expr, const ByteClasses& classes,
                               std::uint8_t byte);
  const DfaState* next_in_quote(const DfaState* state, std::uint8_t byte);
  const DfaState* skip_in_quote(const DfaState* state, std::string_view& bytes);
  const DfaState* next_avoiding(const Avoidance& avoidance, std::uint8_t byte);

  const DfaState* find_text(const regular::Expr* expr, Encoding encoding,
                            const DecoderState& decoder);
  const DfaState* text_at(const regular::Expr* expr, Encoding encoding,
                          const DecoderState& decoder);
  const ByteClasses* classes_of(const regular::Quote& quote, Encoding encoding);
  const DfaState* number_at(const number::Prefix* prefix);
  const DfaState* avoiding_sorted(const DfaState* base, Prefixes prefixes);
  bool continues_avoiding(const DfaState* base, Prefixes prefixes);

  DfaState* make_state(const ByteClasses* classes, DfaState::Language language, bool accepting,
                       bool continues) GUIDEWAY_REQUIRES(mutex_);

  regular::Store& expressions_;
  number::Store& numbers_;
  ByteClassTable byte_classes_;
  Mutex mutex_;
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  SharedInternTable<const DfaState> states_{arena_};  // Those of texts and numbers.
  InternTable<const Avoidance> avoidances_{arena_};
  Memo<const DfaState*, std::span<const DfaState* const>> partial_derivatives_{arena_};
  Memo<std::pair<const DfaState*, std::uint32_t>, const DfaState*> with_far_counts_{arena_};
  const DfaState* closed_;  // After the last quote of every JSON string.
  std::atomic<bool> root_entries_claimed_ = false;
};

}  // namespace guideway::terminal

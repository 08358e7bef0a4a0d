#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>

#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "terminal/decoder.h"
#include "terminal/layout.h"

namespace guideway::terminal {

// A state of a byte automaton, interned. An accepting state can be reached from every state.
class DfaState {
 public:
  DfaState(const DfaState&) = delete;
  DfaState& operator=(const DfaState&) = delete;

  bool accepting() const { return accepting_; }
  // Whether any byte may follow.
  bool continues() const { return continues_; }
  // False only if Store::partial_derivatives() gives none.
  bool may_split() const { return may_split_; }
  // False only if the byte cannot follow. It builds nothing.
  bool may_take(std::uint8_t byte) const { return layout_->class_of[byte] != 0; }

  // The characters that may follow; null in a number, under avoiding() and after a closing quote.
  // Inside a character they follow it if the position is settled, and otherwise start with it.
  const regular::Expr* expr() const {
    return layout_->kind == Layout::Kind::text ? static_cast<const regular::Expr*>(subject_)
                                               : nullptr;
  }
  // Null outside a number.
  const number::Prefix* number() const {
    return layout_->kind == Layout::Kind::number ? static_cast<const number::Prefix*>(subject_)
                                                 : nullptr;
  }
  // These two mean something only where expr() is not null.
  Encoding encoding() const { return layout_->encoding; }
  const DecoderState& decoder() const { return layout_->position; }

  // A word that belongs to whoever won Store::claim_notes(). It starts null.
  std::atomic<const void*>& note() const { return note_; }

 private:
  friend class Store;
  using Target = std::atomic<const DfaState*>;

  constexpr DfaState(const Layout* layout, const void* subject, bool accepting, bool continues)
      : layout_(layout), subject_(subject), accepting_(accepting), continues_(continues) {}

  // One target for each class of the layout follows the state in memory.
  Target& target(std::size_t byte_class) const {
    return reinterpret_cast<Target*>(const_cast<DfaState*>(this) + 1)[byte_class];
  }

  const Layout* layout_;
  const void* subject_;  // An Expr, a Prefix or an Avoidance, as the layout's kind says.
  mutable std::atomic<const void*> note_ = nullptr;
  bool accepting_;
  bool continues_;
  bool may_split_ = false;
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
        state->target(state->layout_->class_of[byte]).load(std::memory_order_acquire);
    if (target != &kUnknown) [[likely]] {
      return target;
    }
    return learn_next(state, byte);
  }

  // next() for each byte in turn.
  const DfaState* after(const DfaState* state, std::string_view bytes) {
    for (std::size_t i = 0; i < bytes.size() && state != nullptr; ++i) {
      state = next(state, bytes[i]);
    }
    return state;
  }

  // A state that takes and accepts the same strings of up to `horizon` bytes, and recurs more
  // often.
  const DfaState* truncate_counts(const DfaState* state, std::uint32_t horizon);

  // States that have this one's strings between them and lead to far fewer states, or none. See
  // regular::Store::partial_derivatives().
  std::span<const DfaState* const> partial_derivatives(const DfaState* state);

  // True for the first caller alone, who may then use DfaState::note().
  bool claim_notes() { return !notes_claimed_.exchange(true); }

  regular::Store& expressions() const { return expressions_; }

 private:
  using Prefixes = std::span<const std::string_view>;

  // One call of avoiding() and its result. The base is never such a result itself.
  struct Avoidance {
    const DfaState* base;
    Prefixes prefixes;  // Sorted, and none of them empty.
    const DfaState* result;
  };

  struct KnownPartialDerivatives {
    const DfaState* whole;
    std::span<const DfaState* const> strands;
  };

  static const DfaState kUnknown;  // The target of a transition not yet worked out.

  const DfaState* learn_next(const DfaState* state, std::uint8_t byte);
  const DfaState* next_in_text(const DfaState* state, std::uint8_t byte);
  const DfaState* next_avoiding(const Avoidance& avoidance, std::uint8_t byte);

  const DfaState* find_text(const regular::Expr* expr, Encoding encoding,
                            const DecoderState& position);
  const DfaState* text_at(const regular::Expr* expr, Encoding encoding,
                          const DecoderState& position);
  const DfaState* number_at(const number::Prefix* prefix);
  const DfaState* avoiding_sorted(const DfaState* base, Prefixes prefixes);
  bool continues_avoiding(const DfaState* base, Prefixes prefixes);

  // Needs the lock.
  DfaState* make_state(const Layout* layout, const void* subject, bool accepting, bool continues);

  regular::Store& expressions_;
  number::Store& numbers_;
  Layouts layouts_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const DfaState> states_{arena_};  // Those of texts and numbers.
  InternTable<const Avoidance> avoidances_{arena_};
  InternTable<const KnownPartialDerivatives> strands_{arena_};
  const DfaState* closed_;  // After the last quote of every JSON string.
  std::atomic<bool> notes_claimed_ = false;
};

}  // namespace guideway::terminal

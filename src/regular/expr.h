#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "regular/char_set.h"
#include "regular/facts.h"
#include "regular/quote_source.h"
#include "regular/store.h"

namespace guideway::regular {

enum class Kind : std::uint8_t {
  nothing,
  empty_string,
  chars,
  quote,     // The ways from some occurrences in a source to its cuts.
  sequence,  // `head` then `tail`. The head is never a sequence.
  either,    // Of `operands`.
  both,      // Of `operands`.
  // The rest have one operand, in `head`.
  complement,
  repeat,
  followed_by,
  preceded_by,
};

enum class Emptiness : std::uint8_t { unknown, empty, inhabited };

using Exprs = std::span<const Expr* const>;
using Transitions = std::span<const Transition>;

// Only src/regular looks inside an expression.
struct Expr {
  // Of the whole structure. Operands are ordered by it, so no form depends on what came before.
  std::uint64_t hash = 0;
  const Expr* head = nullptr;
  union {
    const Expr* tail = nullptr;
    const CharSet* chars;
    const Quote* quote;  // With any length and no filter.
    const Exprs* operands;
    Interval count;
  };
  Facts facts;
  // Equal for sequences that differ only in the counts of their parts. Such options of a union are
  // sorted next to each other, where they can be merged.
  std::uint32_t hash_without_counts = 0;
  Kind kind = Kind::nothing;

  // Caches, written under the store's lock. Only `transitions` may be read without it.
  mutable Emptiness emptiness = Emptiness::unknown;
  mutable std::uint64_t last_search = 0;  // The latest of Explorer's searches to visit it.
  mutable const Transitions* derivatives = nullptr;               // Some may be empty languages.
  mutable std::atomic<const Transitions*> transitions = nullptr;  // None is.
};

// Any expression, seen as a sequence, has a first part.
inline const Expr* first_part(const Expr* expr) {
  return expr->kind == Kind::sequence ? expr->head : expr;
}

// Any expression, seen as a repeat, has a body and a count.
inline const Expr* body_of(const Expr* expr) {
  return expr->kind == Kind::repeat ? expr->head : expr;
}
inline Interval count_of(const Expr* expr) {
  return expr->kind == Kind::repeat ? expr->count : Interval{1, 1};
}

// The operands of an expression of this kind, or else the expression alone.
inline Exprs operands_of(Kind kind, const Expr* const& expr) {
  return expr->kind == kind ? *expr->operands : Exprs(&expr, 1);
}

// Any expression, seen as an intersection, may have quotes among its operands. The first, or null.
inline const Expr* quote_operand(const Expr* expr) {
  if (!expr->facts.has_quote) return nullptr;
  for (const Expr* operand : operands_of(Kind::both, expr)) {
    if (operand->kind == Kind::quote) return operand;
  }
  return nullptr;
}

}  // namespace guideway::regular

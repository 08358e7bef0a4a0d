#pragma once

#include <cstdint>
#include <utility>

#include "regular/builder.h"
#include "regular/explorer.h"
#include "support/memo.h"

namespace guideway::regular {

// Forgets the counts that no text of a given length can run into. Its owner serialises the calls.
//
// Two languages are k-equivalent if they have the same strings and the same prefixes of up to k
// characters. Here k is `max_length`. Sequence, union and repetition preserve k-equivalence, so
// their operands are truncated one by one. Intersection, complement and lookaround do not: a large
// count there can decide whether a short prefix has any completion. They are left alone, but for
// the common case of an intersection with a limit on length.
class CountTruncator {
 public:
  CountTruncator(Arena& arena, Builder& build, Explorer& explorer)
      : build_(build), explorer_(explorer), results_(arena), pumping_lengths_(arena) {}

  // As Store::truncate_counts().
  const Expr* apply(const Expr* expr, std::uint32_t max_length);

  // The same, or null if it is not known yet. Takes no lock.
  const Expr* find(const Expr* expr, std::uint32_t max_length) const;

  // Adds to the upper bound of each far count. See Store::with_far_count().
  const Expr* shift_far_counts(const Expr* expr, std::int64_t change);
  // As Facts::pumping_length, but it counts the states where the facts give no bound.
  std::uint32_t pumping_length(const Expr* expr);

 private:
  const Expr* apply_to_repeat(const Expr* expr, std::uint32_t max_length);
  const Expr* apply_to_length_limit(const Expr* expr, std::uint32_t max_length);

  Builder& build_;
  Explorer& explorer_;
  Memo<std::pair<const Expr*, std::uint32_t>, const Expr*> results_;
  Memo<const Expr*, std::uint32_t> pumping_lengths_;
};

}  // namespace guideway::regular

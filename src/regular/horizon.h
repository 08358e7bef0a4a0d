#pragma once

#include <cstdint>

#include "regular/builder.h"
#include "regular/explorer.h"
#include "regular/memo.h"

namespace guideway::regular {

// Forgets the counts that no text of a given length can run into. Its owner serialises the calls.
//
// Two languages agree within a horizon if they have the same strings and prefixes up to it.
// Sequence, union and repetition preserve that, so their operands are handled one by one.
// Intersection, complement and lookaround do not: a far count there can decide whether a near
// prefix lives.
class Horizon {
 public:
  Horizon(Arena& arena, Builder& build, Explorer& explorer)
      : build_(build), explorer_(explorer), results_(arena), slacks_(arena) {}

  // As Store::truncate_counts().
  const Expr* apply(const Expr* expr, std::uint32_t horizon);

  // The same, or null if it is not known yet. Takes no lock.
  const Expr* known(const Expr* expr, std::uint32_t horizon) const;

  // As Facts::slack, and known for more expressions.
  std::uint32_t slack(const Expr* expr);

 private:
  const Expr* apply_to_repeat(const Expr* expr, std::uint32_t horizon);
  const Expr* apply_to_length_limit(const Expr* expr, std::uint32_t horizon);

  Builder& build_;
  Explorer& explorer_;
  Memo<const Expr*> results_;
  Memo<std::uint32_t> slacks_;
};

}  // namespace guideway::regular

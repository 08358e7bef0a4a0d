#pragma once

#include <cstdint>

#include "regular/expr.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"

namespace guideway::regular {

// The results of a function of an expression and a number. find() takes no lock; the owner
// serialises the rest.
template <typename Result>
class Memo {
 public:
  explicit Memo(Arena& arena) : arena_(arena), entries_(arena) {}

  const Result* find(const Expr* expr, std::uint64_t argument) const {
    const Entry* entry = entries_.find(hash_mix(expr->hash, argument), [&](const Entry& known) {
      return known.expr == expr && known.argument == argument;
    });
    return entry != nullptr ? &entry->result : nullptr;
  }

  // compute() may use the memo too.
  template <typename Compute>
  Result get(const Expr* expr, std::uint64_t argument, Compute&& compute) {
    if (const Result* known = find(expr, argument)) return *known;
    const Entry* entry = arena_.make<Entry>(expr, argument, compute());
    return entries_.insert(hash_mix(expr->hash, argument), entry)->result;
  }

 private:
  struct Entry {
    const Expr* expr;
    std::uint64_t argument;
    Result result;
  };

  Arena& arena_;
  InternTable<const Entry> entries_;
};

}  // namespace guideway::regular

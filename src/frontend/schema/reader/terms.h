#pragma once

#include <array>
#include <span>
#include <vector>

#include "frontend/schema/term.h"
#include "support/arena.h"

namespace guideway::schema::reader {

using TermList = std::span<const Term* const>;

// Makes terms. Its combinations are the synthesised kind, which take no place in the order of keys,
// and they fold true and false away.
class Terms {
 public:
  explicit Terms(Arena& arena);

  Term* make(const Term& term);

  // Shared, and so without a source.
  const Term* types(Types types);
  const Term* always() const { return always_; }
  const Term* never() const { return never_; }

  const Term* all(TermList parts, const json::Value* source);
  const Term* any(TermList parts, const json::Value* source);
  const Term* both(const Term* a, const Term* b, const json::Value* source) {
    return all(std::array{a, b}, source);
  }
  const Term* either(const Term* a, const Term* b, const json::Value* source) {
    return any(std::array{a, b}, source);
  }
  const Term* negation(const Term* term, const json::Value* source);

  // Each item from index `first` to `last` satisfies `value`.
  const Term* items(std::uint64_t first, std::uint64_t last, const Term* value,
                    const json::Value* source);

  // Every term made so far that can fail because a part holds.
  std::span<Term* const> negating() const { return negating_; }

  Arena& arena() { return arena_; }

 private:
  const Term* combine(Term::Kind kind, TermList parts, const json::Value* source);

  Arena& arena_;
  const Term* always_;
  const Term* never_;
  std::array<const Term*, kAllTypes + 1> types_ = {};
  std::vector<Term*> negating_;
};

}  // namespace guideway::schema::reader

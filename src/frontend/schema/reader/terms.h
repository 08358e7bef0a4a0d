#pragma once

#include <array>
#include <span>
#include <vector>

#include "frontend/schema/predicate.h"
#include "support/arena.h"

namespace guideway::schema::reader {

using TermList = std::span<const Predicate* const>;

// Makes terms. Its combinations are the synthesised kind, which take no place in the order of keys,
// and they fold true and false away.
class Terms {
 public:
  explicit Terms(Arena& arena);

  Predicate* make(const Predicate& term);

  // Shared, and so without a source.
  const Predicate* types(Types types);
  const Predicate* always() const { return always_; }
  const Predicate* never() const { return never_; }

  const Predicate* all(TermList parts, const json::Value* source);
  const Predicate* any(TermList parts, const json::Value* source);
  const Predicate* both(const Predicate* a, const Predicate* b, const json::Value* source) {
    return all(std::array{a, b}, source);
  }
  const Predicate* either(const Predicate* a, const Predicate* b, const json::Value* source) {
    return any(std::array{a, b}, source);
  }
  const Predicate* negation(const Predicate* term, const json::Value* source);

  // Each item from index `first` to `last` satisfies `value`.
  const Predicate* items(std::uint64_t first, std::uint64_t last, const Predicate* value,
                         const json::Value* source);

  // Every term made so far that can fail because a part holds.
  std::span<Predicate* const> negating() const { return negating_; }

  Arena& arena() { return arena_; }

 private:
  const Predicate* combine(Predicate::Kind kind, TermList parts, const json::Value* source);

  Arena& arena_;
  const Predicate* always_;
  const Predicate* never_;
  std::array<const Predicate*, kAllTypes + 1> types_ = {};
  std::vector<Predicate*> negating_;
};

}  // namespace guideway::schema::reader

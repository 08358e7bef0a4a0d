#pragma once

#include <array>
#include <span>
#include <vector>

#include "frontend/schema/predicate.h"
#include "frontend/schema/reader/diagnostics.h"
#include "support/arena.h"

namespace guideway::schema::reader {

using PredicateList = std::span<const Predicate* const>;

// Makes predicates, in the arena. The combinations that it makes fold true and false away, and are
// not `written`, so they have no say in the order of keys.
class PredicateFactory {
 public:
  PredicateFactory(Arena& arena, const Diagnostics& diagnostics);

  Predicate* make(const Predicate& predicate);

  // Shared, and so without a source.
  const Predicate* types(Types types);
  const Predicate* always() const { return always_; }
  const Predicate* never() const { return never_; }

  const Predicate* all(PredicateList parts, const json::Value* source);
  const Predicate* any(PredicateList parts, const json::Value* source);
  const Predicate* both(const Predicate* a, const Predicate* b, const json::Value* source) {
    return all(std::array{a, b}, source);
  }
  const Predicate* either(const Predicate* a, const Predicate* b, const json::Value* source) {
    return any(std::array{a, b}, source);
  }
  const Predicate* negation(const Predicate* predicate, const json::Value* source);

  // Each item from index `first` to `last` satisfies `value`.
  const Predicate* items(std::uint64_t first, std::uint64_t last, const Predicate* value,
                         const json::Value* source);

  // Every predicate made so far that can fail because something inside it holds: negations, `one`,
  // and `contains` with a maximum.
  std::span<Predicate* const> negating() const { return negating_; }

  Arena& arena() { return arena_; }

 private:
  const Predicate* combine(Predicate::Kind kind, PredicateList parts, const json::Value* source);

  Arena& arena_;
  const Diagnostics& diagnostics_;
  const Predicate* always_;
  const Predicate* never_;
  std::array<const Predicate*, kAllTypes + 1> types_ = {};
  std::vector<Predicate*> negating_;
};

}  // namespace guideway::schema::reader

#include "frontend/schema/reader/predicate_factory.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::schema::reader {

using Kind = Predicate::Kind;

PredicateFactory::PredicateFactory(Arena& arena, const Diagnostics& diagnostics)
    : arena_(arena),
      diagnostics_(diagnostics),
      always_(arena.make<Predicate>(Predicate{.kind = Kind::all})),
      never_(arena.make<Predicate>(Predicate{.kind = Kind::any})) {
  types_.front() = never_;
  types_.back() = always_;
}

Predicate* PredicateFactory::make(const Predicate& predicate) {
  spend(sizeof(Predicate) / sizeof(void*));  // So that the limit on work bounds memory too.
  Predicate* made = arena_.make<Predicate>(predicate);
  made->source = diagnostics_.as_written(predicate.source);
  if (predicate.kind == Kind::negation || predicate.kind == Kind::one ||
      (predicate.kind == Kind::contains && predicate.max != kNoLimit)) {
    negating_.push_back(made);
  }
  return made;
}

const Predicate* PredicateFactory::types(Types types) {
  const Predicate*& predicate = types_[types];
  if (predicate == nullptr) predicate = make({.kind = Kind::types, .types = types});
  return predicate;
}

const Predicate* PredicateFactory::all(PredicateList parts, const json::Value* source) {
  return combine(Kind::all, parts, source);
}

const Predicate* PredicateFactory::any(PredicateList parts, const json::Value* source) {
  return combine(Kind::any, parts, source);
}

const Predicate* PredicateFactory::combine(Kind kind, PredicateList parts,
                                           const json::Value* source) {
  const Predicate* neutral = kind == Kind::all ? always_ : never_;
  const Predicate* decisive = kind == Kind::all ? never_ : always_;
  spend(parts.size());
  const Predicate* last = neutral;
  std::size_t count = 0;
  for (const Predicate* part : parts) {
    if (part == decisive) return decisive;
    if (part == neutral) continue;
    last = part;
    ++count;
  }
  if (count < 2) return last;
  std::span<const Predicate*> kept = arena_.array<const Predicate*>(count);
  std::remove_copy(parts.begin(), parts.end(), kept.begin(), neutral);
  return make({.kind = kind, .parts = kept, .source = source});
}

const Predicate* PredicateFactory::negation(const Predicate* predicate, const json::Value* source) {
  if (predicate == always_) return never_;
  if (predicate == never_) return always_;
  return make(
      {.kind = Kind::negation, .parts = arena_.copy(std::array{predicate}), .source = source});
}

const Predicate* PredicateFactory::items(std::uint64_t first, std::uint64_t last,
                                         const Predicate* value, const json::Value* source) {
  if (value == always_) return always_;
  return make({.kind = Kind::items, .value = value, .min = first, .max = last, .source = source});
}

}  // namespace guideway::schema::reader

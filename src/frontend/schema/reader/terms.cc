#include "frontend/schema/reader/terms.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::schema::reader {

using Kind = Term::Kind;

Terms::Terms(Arena& arena)
    : arena_(arena),
      always_(arena.make<Term>(Term{.kind = Kind::all})),
      never_(arena.make<Term>(Term{.kind = Kind::any})) {
  types_.front() = never_;
  types_.back() = always_;
}

Term* Terms::make(const Term& term) {
  spend(sizeof(Term) / sizeof(void*));  // So that the limit on work bounds memory too.
  Term* made = arena_.make<Term>(term);
  if (term.kind == Kind::negation || term.kind == Kind::one ||
      (term.kind == Kind::contains && term.max != kNoLimit)) {
    negating_.push_back(made);
  }
  return made;
}

const Term* Terms::types(Types types) {
  const Term*& term = types_[types];
  if (term == nullptr) term = make({.kind = Kind::types, .types = types});
  return term;
}

const Term* Terms::all(TermList parts, const json::Value* source) {
  return combine(Kind::all, parts, source);
}

const Term* Terms::any(TermList parts, const json::Value* source) {
  return combine(Kind::any, parts, source);
}

const Term* Terms::combine(Kind kind, TermList parts, const json::Value* source) {
  const Term* neutral = kind == Kind::all ? always_ : never_;
  const Term* decisive = kind == Kind::all ? never_ : always_;
  spend(parts.size());
  const Term* last = neutral;
  std::size_t count = 0;
  for (const Term* part : parts) {
    if (part == decisive) return decisive;
    if (part == neutral) continue;
    last = part;
    ++count;
  }
  if (count < 2) return last;
  std::span<const Term*> kept = arena_.array<const Term*>(count);
  std::remove_copy(parts.begin(), parts.end(), kept.begin(), neutral);
  return make({.kind = kind, .parts = kept, .source = source});
}

const Term* Terms::negation(const Term* term, const json::Value* source) {
  if (term == always_) return never_;
  if (term == never_) return always_;
  return make({.kind = Kind::negation, .parts = arena_.copy(std::array{term}), .source = source});
}

const Term* Terms::items(std::uint64_t first, std::uint64_t last, const Term* value,
                         const json::Value* source) {
  if (value == always_) return always_;
  return make({.kind = Kind::items, .value = value, .min = first, .max = last, .source = source});
}

}  // namespace guideway::schema::reader

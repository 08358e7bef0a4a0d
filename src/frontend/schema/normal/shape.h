#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/schema/predicate.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::schema {

class ArrayForm;
class ObjectForm;
struct Rivals;
struct StringSet;
class ValueState;

// Types, with the booleans apart: Kind::boolean stands for false, and this bit for true.
using Sorts = std::uint8_t;
inline constexpr Sorts kTrueSort = 0x40;
inline constexpr Sorts kAllSorts = kAllTypes | kTrueSort;
inline constexpr Sorts kConstantSorts =
    type_bit(json::Kind::null) | type_bit(json::Kind::boolean) | kTrueSort;

// That a term holds, or that it fails.
struct Assertion {
  const Predicate* term;
  bool holds = true;
  // It only sorts values into classes, as a condition does. Its keys take no place in the order of
  // keys, and close no object.
  bool silent = false;

  bool operator==(const Assertion&) const = default;
  Assertion operator!() const { return {term, !holds, silent}; }
  Assertion about(const Predicate* part) const { return {part, holds, silent}; }
  // Whether it holds in the author's own words.
  bool is_written() const { return term->written && !silent; }
};

// The values that meet a list of claims. Shapes are interned, and closed under "and" and "not";
// "or" is in the terms. Everything past `sorts` is worked out on demand.
struct Shape {
  enum class Verdict : std::uint8_t { unknown, deciding, empty_so_far, empty, satisfiable };

  const Shape* before = nullptr;  // The shape of all the claims but the last.
  Assertion last = {};
  Sorts sorts = kAllSorts;  // Those that a member might have. Exact for null, true and false.

  Verdict verdict = Verdict::unknown;
  bool assumed_empty = false;
  bool counted = false;
  bool recounted = false;  // Its count has been asked for while it was being counted.
  bool has_exact_count = false;
  std::uint64_t count = 0;  // Until it is counted: a lower bound if that is under way, else zero.
  const StringSet* strings = nullptr;
  const number::Set* numbers = nullptr;
  std::optional<std::span<ObjectForm* const>> objects = {};
  std::optional<std::span<ArrayForm* const>> arrays = {};
  ValueState* state = nullptr;

  bool may_be(json::Kind kind) const { return (sorts & type_bit(kind)) != 0; }

  // Oldest first.
  std::vector<Assertion> claims() const;
};

struct PredicateFacts {
  // For each truth value, the sorts of the values that might give the term that value.
  std::array<Sorts, 2> sorts = {};
  bool declares_keys = false;
  // These spare a search for the term where it cannot be.
  bool is_claimed = false;      // By some shape.
  std::uint32_t opened_in = 0;  // The latest split into branches that looked at its parts.
  Shape* shape = nullptr;
  const StringSet* strings = nullptr;
  const number::Set* numbers = nullptr;
  std::array<const Predicate*, 2> spelled_out = {};  // A `values` term's arrays, then its objects.
  const Rivals* rivals = nullptr;
};

class Shapes {
 public:
  Shapes(Arena& arena, regular::Store& expressions);

  Shape* anything() { return &anything_; }
  Shape* nothing() { return &nothing_; }
  const Predicate* false_term() const { return &false_; }

  // The members of `shape` that meet the claim.
  Shape* refine(Shape* shape, Assertion claim);

  PredicateFacts& facts(const Predicate* term) {
    return term->facts != nullptr ? *term->facts : learn(term);
  }

  // A number for a split into branches, other than zero and the last.
  std::uint32_t new_split() { return ++splits_; }

  // False only if no value of the kind meets the claim.
  bool may_hold(Assertion claim, json::Kind kind) {
    return (facts(claim.term).sorts[claim.holds ? 1 : 0] & type_bit(kind)) != 0;
  }

  // A term that says the same of arrays, or of objects, and is not a list of values.
  const Predicate* without_values(const Predicate* term, json::Kind kind);

 private:
  PredicateFacts& learn(const Predicate* term);
  void learn_from_parts(const Predicate& term, PredicateFacts& result);
  const Predicate* equal_to(const json::Value& container);
  const Predicate* add(const Predicate& term) { return arena_.make<Predicate>(term); }

  Arena& arena_;
  regular::Store& expressions_;
  InternTable<Shape> refined_;
  Shape anything_;
  Shape nothing_;
  Predicate false_;
  std::uint32_t splits_ = 0;
};

}  // namespace guideway::schema

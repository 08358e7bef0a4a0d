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
struct DiscriminatorIndex;
struct StringSet;
class ValueState;

// A set of sorts. These are the JSON types, except that the booleans are apart: the bit of
// Kind::boolean stands for false, and kTrueSort for true. The three constant sorts have one value
// each.
using Sorts = std::uint8_t;
inline constexpr Sorts kTrueSort = 0x40;
inline constexpr Sorts kAllSorts = kAllTypes | kTrueSort;
inline constexpr Sorts kConstantSorts =
    type_bit(json::Kind::null) | type_bit(json::Kind::boolean) | kTrueSort;

constexpr Sorts sorts_of(Types types) {
  return types | ((types & type_bit(json::Kind::boolean)) != 0 ? kTrueSort : 0);
}

// That a predicate holds, or that it fails: what logic calls a literal.
struct Assertion {
  const Predicate* predicate;
  bool holds = true;
  // Set where the predicate only sorts values into classes, as the `if` of a condition does. Its
  // keys then take no place in the order of keys, and close_objects does not count them as
  // declared.
  bool silent = false;

  bool operator==(const Assertion&) const = default;
  Assertion operator!() const { return {predicate, !holds, silent}; }
  // The same assertion, made of another predicate.
  Assertion about(const Predicate* part) const { return {part, holds, silent}; }
  // Whether Predicate::written applies.
  bool is_written() const { return predicate->written && !silent; }
};

// The values that meet a conjunction of assertions, kept as a linked list in the order in which
// they were added. That order gives the order of keys, so two shapes may have the same values.
//
// Shapes are interned by Shapes::refine(). The fields after `sorts` are caches, which Scalars,
// NormalForm and the states fill on demand under the program's lock.
struct Shape {
  enum class Verdict : std::uint8_t {
    unknown,
    deciding,      // NormalForm::is_satisfiable() is working on it.
    empty_so_far,  // Empty if the shapes that are still being decided are.
    empty,
    satisfiable,
  };

  const Shape* before = nullptr;  // The shape of all the assertions but the last.
  Assertion last = {};
  Sorts sorts = kAllSorts;  // Those that a value might have. Exact for the constant sorts.

  Verdict verdict = Verdict::unknown;
  bool assumed_empty = false;  // It has been asked about while it was being decided.
  bool counted = false;
  bool recounted = false;  // Its count has been asked for while it was being counted.
  bool has_exact_count = false;
  std::uint64_t count = 0;  // Until it is counted: a lower bound if that is under way, else zero.
  const StringSet* strings = nullptr;
  const number::Set* numbers = nullptr;
  std::optional<std::span<ObjectForm* const>> objects = {};
  std::optional<std::span<ArrayForm* const>> arrays = {};
  ValueState* state = nullptr;

  // It decides nothing, so it is false for a shape that has not been asked about.
  bool is_known_satisfiable() const { return verdict == Verdict::satisfiable; }
  bool may_be(json::Kind kind) const { return (sorts & type_bit(kind)) != 0; }

  // Oldest first.
  std::vector<Assertion> assertions() const;
};

// What has been worked out about one predicate. The first three fields are always set, and the rest
// are caches.
struct PredicateFacts {
  // For each truth value, the sorts of the values that might give the predicate that value.
  std::array<Sorts, 2> sorts = {};
  bool declares_keys = false;  // It orders some keys of the object, or of one inside it.
  std::uint64_t bit = 0;       // Its place in Formula::predicate_bits.
  // Whether any shape asserts it. If none does, refine() need not look for it in a shape's list.
  bool is_asserted = false;
  // The latest split into branches that looked at its parts, which spares that split a like search.
  std::uint32_t opened_in = 0;
  Shape* shape = nullptr;  // The shape of this predicate alone.
  const StringSet* strings = nullptr;
  const number::Set* numbers = nullptr;
  // What without_values() gave for arrays, and for objects.
  std::array<const Predicate*, 2> spelled_out = {};
  const DiscriminatorIndex* discriminator = nullptr;
};

// Makes and interns the shapes of one schema, in the arena.
class Shapes {
 public:
  Shapes(Arena& arena, regular::Store& expressions);

  Shape* anything() { return &anything_; }
  Shape* nothing() { return &nothing_; }
  const Predicate* false_predicate() const { return &false_; }

  // The values of `shape` that meet the assertion. It returns nothing(), or `shape` itself, where
  // the sorts or an earlier assertion of the same predicate settle the matter. Any other result may
  // still be empty, which only NormalForm::is_satisfiable() can tell.
  Shape* refine(Shape* shape, Assertion assertion);

  // The same for "has one of these types" and for "equals this value", which must last.
  Shape* of_types(Shape* shape, Types types);
  Shape* equal_to(Shape* shape, const json::Value& value);

  PredicateFacts& facts(const Predicate* predicate) {
    return predicate->facts != nullptr ? *predicate->facts : derive_facts(predicate);
  }

  // A new number for PredicateFacts::opened_in.
  std::uint32_t new_split() { return ++splits_; }

  // False only if no value of the kind meets the assertion.
  bool may_hold(Assertion assertion, json::Kind kind) {
    return (facts(assertion.predicate).sorts[assertion.holds ? 1 : 0] & type_bit(kind)) != 0;
  }

  // For a `values` predicate, one that says the same of arrays, or of objects, item by item or
  // member by member. Any other predicate is returned as it is.
  const Predicate* without_values(const Predicate* predicate, json::Kind kind);

 private:
  PredicateFacts& derive_facts(const Predicate* predicate);
  void derive_from_parts(const Predicate& predicate, PredicateFacts& result);
  const Predicate* equal_to(const json::Value& container);
  const Predicate* add(const Predicate& predicate) { return arena_.make<Predicate>(predicate); }

  Arena& arena_;
  regular::Store& expressions_;
  InternTable<Shape> refined_;
  Shape anything_;
  Shape nothing_;
  Predicate false_;
  std::uint32_t splits_ = 0;
  std::uint32_t derived_ = 0;  // How many predicates have facts.
};

}  // namespace guideway::schema

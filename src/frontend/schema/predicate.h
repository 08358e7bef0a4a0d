#pragma once

// The intermediate representation of a JSON Schema: a graph of predicates about one JSON value.
//
// A schema is compiled in three stages. The reader (reader/reader.h) turns the document into
// predicates, which leaves no drafts, references or annotations. The normal form
// (normal/normal_form.h) works out which values satisfy them, type by type. The states (states/)
// write those values as a grammar. Only the reader knows keywords, and it knows nothing of the
// later stages, so a keyword that the kinds below can express needs no change anywhere else.
//
// Invariants:
// - A predicate about one type holds for every value of another type, as a keyword does. So
//   "minLength: 3" fails only for short strings, and its negation holds only for those.
// - Each kind is exact, so it can be negated. Where a keyword is not, the reader has already chosen
//   a stricter or a looser predicate, to suit the place where it is used.
// - Every cycle passes through `value` or `properties`, and so descends into a member or an item. A
//   walk through `parts` alone always ends.
//
// Predicates lie in the workspace's arena, as do the document and the lists that they point to.
// Languages and number sets belong to the shared stores. Once the reader returns, a predicate is
// immutable but for `facts`, which is written under the program's lock.

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "json/value.h"
#include "number/store.h"
#include "regular/store.h"

namespace guideway::schema {

// A set of JSON types, one bit for each json::Kind.
using Types = std::uint8_t;
constexpr Types type_bit(json::Kind kind) {
  return static_cast<Types>(1U << static_cast<int>(kind));
}
inline constexpr Types kAllTypes = 0x3F;

inline constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

struct Predicate;
struct PredicateFacts;

struct Property {
  std::string_view name;
  const Predicate* value;
};

// A statement about one JSON value. Each kind uses only the fields that its comment names.
struct Predicate {
  enum class Kind : std::uint8_t {
    all,       // Every one of `parts` holds. With no parts, this is true.
    any,       // Some part holds. With no parts, this is false.
    one,       // Exactly one part holds.
    negation,  // The only part does not hold.
    types,     // The value's type is in `types`.
    values,    // It equals one of `values`.

    string,  // A string is in `language`.
    number,  // A number is in `numbers`.

    properties,    // Each of `properties` that is present satisfies its predicate.
    required,      // Each of `names` is present.
    members,       // Each member whose key is in `language` but not in `names` satisfies `value`.
    member_count,  // There are from `min` to `max` members.

    items,       // Each item whose index is from `min` to `max` satisfies `value`.
    contains,    // From `min` to `max` items satisfy `value`.
    item_count,  // There are from `min` to `max` items.
    unique,      // No two items are equal. `min` identifies the keyword that it came from.
  };

  Kind kind = Kind::all;
  Types types = 0;
  // Whether the schema's author wrote this, as opposed to the reader deriving it. It never changes
  // which values satisfy the predicate, only how objects are generated:
  // - On `any` and `one`: each alternative has its own order of keys.
  // - On `properties` and `required`: these names take a place in that order.
  // - On `members`: it says what undeclared keys may hold, so close_objects leaves the object open.
  bool written = false;
  std::span<const Predicate* const> parts = {};  // In the order in which keys should appear.
  std::span<const json::Value> values = {};
  std::span<const Property> properties = {};
  std::span<const std::string_view> names = {};
  const regular::Expr* language = nullptr;
  const number::Set* numbers = nullptr;
  const Predicate* value = nullptr;
  std::uint64_t min = 0;
  std::uint64_t max = kNoLimit;             // Inclusive.
  const json::Value* source = nullptr;      // The keyword or subschema, for messages.
  mutable PredicateFacts* facts = nullptr;  // What the normal form has worked out.
};

}  // namespace guideway::schema

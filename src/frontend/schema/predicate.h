#pragma once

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

// A statement about one JSON value: what is left of a schema once drafts, references and
// annotations are gone. A term about one type holds for every value of another type.
//
// Terms form cycles only through `value`, which descends into a member or an item.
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

    properties,    // Each of `properties` that is present satisfies its term.
    required,      // Each of `names` is present.
    members,       // Each member whose key is in `language` but not in `names` satisfies `value`.
    member_count,  // There are from `min` to `max` members.

    items,       // Each item whose index is from `min` to `max` satisfies `value`.
    contains,    // From `min` to `max` items satisfy `value`.
    item_count,  // There are from `min` to `max` items.
    unique,      // No two items are equal. `min` tells such terms apart.
  };

  Kind kind = Kind::all;
  Types types = 0;
  // On `any` and `one`: the author wrote these alternatives, so each has its own order of keys. On
  // `properties` and `required`: the author wrote these names, so they take a place in that order.
  // On `members`: the author said here what undeclared keys may be.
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

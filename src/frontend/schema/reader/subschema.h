#pragma once

#include <cstdint>
#include <span>

#include "frontend/schema/predicate.h"
#include "frontend/schema/reader/diagnostics.h"
#include "frontend/schema/reader/dynamic_scope.h"

namespace guideway::schema::reader {

struct Subschema;

// One schema applies another to the very same value, as allOf and $ref do.
struct Application {
  Subschema* target;  // Null for a reference that a lenient read has left out.
  // Given that the applying schema holds, the keys and items that the target evaluates count as
  // evaluated when this holds too.
  const Predicate* condition;
  const json::Value* source;
  const Application* next;
};

// A schema as it is read in one dynamic scope.
struct Subschema {
  enum class Visit : std::uint8_t { none, started, finished };

  SchemaRef ref;
  Scope scope;
  const Predicate* predicate = nullptr;
  // Set if the predicate was asked for before it was read: an `all` whose parts come later.
  Predicate* placeholder = nullptr;
  const Application* applications = nullptr;

  // What it evaluates by itself, for unevaluatedProperties and unevaluatedItems.
  std::span<const Property> properties = {};
  const regular::Expr* key_patterns = nullptr;
  const Predicate* contains = nullptr;
  std::uint64_t prefix_length = 0;  // kNoLimit for every item.
  bool evaluates_all_keys = false;
  bool has_unenforced_pattern = false;
  bool has_unevaluated_properties = false;
  bool has_unevaluated_items = false;

  bool is_required = false;  // By draft 3's "required": true.
  Visit visit = Visit::none;
  std::size_t rank = 0;  // Higher than that of all it applies.
};

// Sorts `start` and all that it applies topologically, giving out ranks from `next_rank` on. It
// also points placeholders past chains of mere references. Throws if a schema applies itself, which
// would be a cycle that never descends into the value.
void rank_applications(Subschema& start, std::size_t& next_rank, const Diagnostics& diagnostics);

}  // namespace guideway::schema::reader

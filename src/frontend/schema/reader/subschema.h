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
  // Given that the applying schema holds: when the target's evaluated keys and items count.
  const Predicate* condition;
  const json::Value* source;
  const Application* next;
};

// A schema as it is read in one dynamic scope.
struct Subschema {
  enum class Visit : std::uint8_t { none, started, finished };

  Place place;
  Scope scope;
  const Predicate* term = nullptr;
  // Set if the term was asked for before it was read: an `all` whose parts come later.
  Predicate* promised = nullptr;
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

// Ranks `start` and all that it applies, counting on from `next_rank`, and points promised terms
// past chains of mere references. Throws if a schema applies itself.
void rank_applications(Subschema& start, std::size_t& next_rank, const Diagnostics& diagnostics);

}  // namespace guideway::schema::reader

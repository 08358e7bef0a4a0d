#pragma once

#include <cstdint>
#include <vector>

#include "frontend/schema/predicate.h"
#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

// What a read tells its caller, and is told, of uniqueItems. Each such term has a number of its own
// in `min`, which is the same in every read.
struct SetNotes {
  bool has_sets = false;
  bool needs_items = false;                     // Some array needs more than one item.
  std::vector<std::uint64_t> uncountable = {};  // The terms to refuse.
};

// The term for a JSON Schema of any draft. `root` and the terms live in the workspace's arena.
// Annotations that look like assertions, and whatever a lenient read leaves out, are added to
// workspace.unenforced. Errors carry the JSON Pointer of the keyword at fault.
//
// A term's `source` may lie in one of options.documents, and is null on terms that several
// subschemas share: true, false and bare types.
const Predicate* read_schema(const json::Value& root, const JsonSchemaOptions& options,
                             grammar::Workspace& workspace, SetNotes& sets);

}  // namespace guideway::schema

#pragma once

#include "frontend/schema/term.h"
#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

// The term for a JSON Schema of any draft. `root` and the terms live in the workspace's arena.
// Annotations that look like assertions, and whatever a lenient read leaves out, are added to
// workspace.unenforced. Errors carry the JSON Pointer of the keyword at fault.
//
// A term's `source` may lie in one of options.documents, and is null on terms that several
// subschemas share: true, false and bare types.
const Term* read_schema(const json::Value& root, const JsonSchemaOptions& options,
                        grammar::Workspace& workspace);

}  // namespace guideway::schema

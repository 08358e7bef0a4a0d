#pragma once

#include "frontend/schema/states/context.h"

namespace guideway::schema {

struct Root {
  Context& context;
  Shape* shape;
};

// The values of a schema, or only its objects. Throws unsatisfiable if there are none.
Root read_root(const json::Value& document, const JsonSchemaOptions& options, bool objects_only,
               grammar::Workspace& workspace);

}  // namespace guideway::schema

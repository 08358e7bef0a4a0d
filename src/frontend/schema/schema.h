#pragma once

#include <string_view>

#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

struct Context;
struct Shape;

// The JSON texts that are valid under a schema.
grammar::RuleState* compile(std::string_view text, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// The same, for a schema that has been parsed into the workspace's arena.
grammar::RuleState* compile(const json::Value& document, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// Only the objects among them.
grammar::RuleState* compile_object(const json::Value& document, const JsonSchemaOptions& options,
                                   grammar::Workspace& workspace);

// A schema that has been read, for frontends that write its values in another syntax.
struct Root {
  Context& context;
  Shape* shape;
};

// The values of a schema, or only its objects. Throws unsatisfiable if there are none.
Root read_root(const json::Value& document, const JsonSchemaOptions& options, bool objects_only,
               grammar::Workspace& workspace);

}  // namespace guideway::schema

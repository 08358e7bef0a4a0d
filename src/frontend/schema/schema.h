#pragma once

#include <functional>
#include <string_view>

#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

struct Context;
struct Predicate;
struct Shape;

// The JSON texts that are valid under a schema.
grammar::RuleState* compile(std::string_view text, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// The same, for a schema that has been parsed into the workspace's arena.
grammar::RuleState* compile(const json::Value& document, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// A schema that has been read, for frontends that write its values in another syntax.
struct Root {
  Context& context;
  Shape* shape;
};

// Which of a schema's values are wanted.
struct Wanted {
  bool objects_only = false;
  // If set, gives those of the root's values that can be written. It also gets the root's
  // predicate.
  std::function<Shape*(const Root&, const Predicate&)> narrow = {};
};

// Throws unsatisfiable if there are no such values.
Root read_root(const json::Value& document, const JsonSchemaOptions& options, const Wanted& wanted,
               grammar::Workspace& workspace);

// The rule for the root's values as JSON.
grammar::RuleState* json_rule(const Root& root);

}  // namespace guideway::schema

#pragma once

#include <string_view>

#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

// The JSON texts that are valid under a schema.
grammar::RuleState* compile(std::string_view text, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// The same, for a schema that has been parsed into the workspace's arena.
grammar::RuleState* compile(const json::Value& document, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace);

// Only the objects among them.
grammar::RuleState* compile_object(const json::Value& document, const JsonSchemaOptions& options,
                                   grammar::Workspace& workspace);

}  // namespace guideway::schema

#pragma once

// The items of a Lark grammar that are written in JSON.

#include "frontend/lark/source.h"
#include "grammar/workspace.h"
#include "json/value.h"

namespace guideway::lark {

// The language of a %regex item: the runs of whole chunks of a text.
const regular::Expr* substrings(const json::Value& item, Place place, regular::Store& store);

// The values of a schema that lies in the workspace's arena, laid out as its "x-guidance" says.
// What that asks for in vain is listed as not enforced.
grammar::RuleState* compile_schema(const json::Value& schema, Place place,
                                   grammar::Workspace& workspace);

}  // namespace guideway::lark

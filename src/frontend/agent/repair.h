#pragma once

#include <functional>

#include "frontend/schema/schema.h"
#include "guideway/error.h"

namespace guideway::agent {

// Whether an error says that a source is malformed, unsupported or impossible.
bool is_fault_of_source(const Error& error);

// What `read` makes of a schema, once each part that it finds malformed, unsupported or impossible
// has been taken out. Those parts are added to the workspace's notes. At worst nothing is left, so
// `read` must take the empty schema.
schema::Root read_with_repairs(const json::Value& document, grammar::Workspace& workspace,
                               const std::function<schema::Root(const json::Value&)>& read);

}  // namespace guideway::agent

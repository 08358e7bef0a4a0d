#pragma once

#include "frontend/agent/sources.h"

namespace guideway::agent {

// Whether a glance shows that read_values() would take a schema quickly, with no fault and no note.
// That holds for most tools' schemas, so they need not be read until they are called.
bool is_plain(const json::Value& schema, const Notation& notation);

}  // namespace guideway::agent

#pragma once

#include "frontend/agent/field.h"
#include "guideway/json_options.h"

namespace guideway::agent {

// XGrammar's structural tag, current or legacy.
Part read_structural_tag(const Field& root, const JsonSchemaOptions& options,
                         const Vocabulary& vocabulary);

}  // namespace guideway::agent

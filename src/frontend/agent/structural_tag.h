#pragma once

#include "frontend/agent/field.h"
#include "guideway/json_options.h"

namespace guideway::agent {

// The expression for one of XGrammar's structural tags, current or legacy. Each type of format is a
// row of the table in TagReader::format(). A member that is not understood is refused.
composition::Part read_structural_tag(const Field& root, const JsonSchemaOptions& options,
                                      const Vocabulary& vocabulary);

}  // namespace guideway::agent

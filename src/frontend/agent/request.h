#pragma once

#include "frontend/agent/field.h"
#include "guideway/json_options.h"

namespace guideway::agent {

// An OpenAI `response_format`, or a vLLM `structured_outputs` object.
composition::Part read_request(const Field& root, JsonSchemaOptions options,
                               const Vocabulary& vocabulary, const Limits& limits);

}  // namespace guideway::agent

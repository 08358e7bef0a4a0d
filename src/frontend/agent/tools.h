#pragma once

#include <string_view>

#include "frontend/agent/expression.h"
#include "guideway/agents.h"

namespace guideway::agent {

// A model's whole turn: thinking, free text and calls.
Part tool_turn(std::string_view tools, const ToolFormat& format, const ToolOptions& options,
               const Vocabulary& vocabulary, const Limits& limits);

// A thinking block, and then the answer.
Part after_reasoning(Part answer, const ReasoningOptions& options, const Vocabulary& vocabulary);

// Takes a finished turn apart. Markers are spelled out in `output`.
Reply read_turn(std::string_view output, std::string_view tools, const ToolFormat& format,
                const ToolOptions& options, grammar::Workspace& workspace);

}  // namespace guideway::agent

#pragma once

#include <string_view>

#include "grammar/workspace.h"
#include "guideway/agents.h"

namespace guideway::agent {

// Takes a finished turn apart, by following the same templates from which tool_turn() makes its
// grammar. Control tokens are spelled out in `output`. Throws a syntax error if the output leaves
// the format, but does not check arguments against their schemas. The workspace is used only as
// scratch.
Reply read_turn(std::string_view output, std::string_view tools, const ToolFormat& format,
                const ToolOptions& options, grammar::Workspace& workspace);

}  // namespace guideway::agent

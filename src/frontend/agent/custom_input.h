#pragma once

#include "frontend/agent/tool_list.h"

namespace guideway::agent {

// The arguments of a `custom` tool that has a grammar: one string, whose text the grammar derives
// however the format escapes it. `style` is null for JSON. If the grammar cannot be read, or cannot
// be written so, the string is left free and listed.
composition::Part custom_arguments(const Tool& tool,
                                   const std::shared_ptr<const style::Style>& style,
                                   const composition::Markers& markers);

}  // namespace guideway::agent

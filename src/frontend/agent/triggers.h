#pragma once

#include <memory>

#include "frontend/agent/tool_list.h"

namespace guideway::agent {

// Free text that holds none of a format's triggers, and has no exit yet.
composition::FreeText text_without_triggers(const std::shared_ptr<const Format>& format,
                                            const ToolList& list);

}  // namespace guideway::agent

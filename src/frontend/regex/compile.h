#pragma once

#include <string_view>

#include "grammar/workspace.h"

namespace guideway::regex {

// The frontend for a pattern: one terminal, for the texts that it matches in full.
grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace);

}  // namespace guideway::regex

#pragma once

#include <string_view>

#include "grammar/workspace.h"

namespace guideway::regex {

// The texts that the pattern matches in full.
grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace);

}  // namespace guideway::regex

#pragma once

#include <span>
#include <string>

#include "grammar/workspace.h"

namespace guideway::choice {

// Exactly one of the texts.
grammar::RuleState* compile(std::span<const std::string> texts, grammar::Workspace& workspace);

}  // namespace guideway::choice

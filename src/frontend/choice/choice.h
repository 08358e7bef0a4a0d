#pragma once

#include <span>
#include <string>

#include "grammar/workspace.h"

namespace guideway::choice {

// Exactly one of the texts. They are copied into one LiteralTrie in the workspace's arena, so they
// add nothing to the shared stores. Throws unless there is one at least, and all are UTF-8.
grammar::RuleState* compile(std::span<const std::string> texts, grammar::Workspace& workspace);

}  // namespace guideway::choice

#pragma once

#include <span>
#include <string>

#include "grammar/workspace.h"

namespace guideway::choice {

// Exactly one of the texts.
grammar::State* compile(std::span<const std::string> texts, grammar::Workspace& workspace);

}  // namespace guideway::choice

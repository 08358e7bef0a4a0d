#pragma once

#include <string_view>

#include "grammar/state.h"
#include "grammar/workspace.h"

namespace guideway::lark {

// The start state of the rule `start` of a Lark grammar, as docs/grammars.md describes it.
grammar::State* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::lark

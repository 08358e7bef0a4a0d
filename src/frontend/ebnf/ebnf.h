#pragma once

#include <string_view>

#include "grammar/state.h"
#include "grammar/workspace.h"

namespace guideway::ebnf {

// The start state of the rule `root` of a GBNF grammar, as docs/grammars.md describes it.
grammar::State* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::ebnf

#pragma once

#include <string_view>

#include "grammar/rule_state.h"
#include "grammar/workspace.h"

namespace guideway::ebnf {

// The start state of the rule `root` of a GBNF grammar, as docs/grammars.md describes it.
grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::ebnf

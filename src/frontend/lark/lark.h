#pragma once

#include <string_view>

#include "grammar/rule_state.h"
#include "grammar/workspace.h"

namespace guideway::lark {

// The start state of the rule `start` of a Lark grammar, as docs/grammars.md describes it.
grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::lark

#pragma once

#include "frontend/compose/expression.h"
#include "grammar/workspace.h"

namespace guideway::composition {

// The start state of an expression's grammar. It runs the recipes, so it throws what they throw,
// and like any frontend it is called under the lock of the workspace's program.
//
// A part that is used twice is built once, unless it has free text whose surroundings differ.
grammar::RuleState* lower(const Expression& root, grammar::Workspace& workspace);

}  // namespace guideway::composition

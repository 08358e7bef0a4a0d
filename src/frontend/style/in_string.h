#pragma once

#include "frontend/style/style.h"
#include "grammar/workspace.h"

namespace guideway::style {

// A grammar's texts as they are written inside a string: escaped as JSON's are, or else bare in a
// style, which must last as long as the workspace. No one terminal or literal of a bare string then
// holds a marker.
//
// Throws unsupported if the grammar reads tokens, JSON or quotes of a source, or needs a marker.
grammar::RuleState* in_string(grammar::RuleState* start, const Style* bare_in,
                              grammar::Workspace& workspace);

}  // namespace guideway::style

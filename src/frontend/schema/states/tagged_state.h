#pragma once

#include "frontend/schema/states/context.h"
#include "frontend/schema/tagged.h"

namespace guideway::schema {

// The rule for the tagged members of a satisfiable shape that has only objects.
grammar::State* tagged_state(Context& context, Shape& shape, const MemberTags& tags,
                             const regular::Expr* strings);

}  // namespace guideway::schema

#pragma once

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// The rule for the members of a set that equal none of the `barred` numbers, or null if there are
// none.
grammar::RuleState* new_number(Context& context, const number::Set* set, const Values* barred);

}  // namespace guideway::schema

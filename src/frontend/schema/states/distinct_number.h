#pragma once

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// The rule for the members of a number set that equal none of the `excluded` ones. Null if there
// are none.
grammar::RuleState* distinct_number(Context& context, const number::Set* set,
                                    const ValueList* excluded);

}  // namespace guideway::schema

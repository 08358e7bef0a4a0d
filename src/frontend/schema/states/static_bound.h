#pragma once

#include <cstdint>
#include <optional>

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// RuleState::static_bound() for a value. It reads the predicates once and works out no normal form,
// so that a roomy budget adds next to nothing to a compile. The price is that it gives no bound for
// a schema with recursion, negation, or keywords that reach across members. A budget then falls
// back on the bound of each parser state.
//
// A new kind of Predicate that can make a completion longer must be measured here, or else make the
// result unknown.
std::optional<grammar::StaticBound> static_bound(Context& context, const Shape& shape);

// The same analysis gives a bound on the bytes of the shortest value. It is huge if none is known.
std::uint64_t shortest_value_bound(Context& context, const Shape& shape);
// And one on the bytes that finish any prefix as a value that is not excluded, if any is left. It
// leaves out the closing brackets of values that may be anything.
std::uint64_t distinct_value_bound(Context& context, const Shape& shape);

}  // namespace guideway::schema

#pragma once

#include <cstdint>
#include <optional>

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// RuleState::closing_bound() for a value. It reads the terms once and works out no normal form, so
// it gives none for a schema with recursion, negation, or keywords that reach across members.
std::optional<std::uint64_t> closing_bound(Context& context, const Shape& shape);

}  // namespace guideway::schema

#pragma once

#include <functional>

#include "api/compiler_impl.h"
#include "frontend/compose/expression.h"

namespace guideway {

// Compiles the expression that `write` returns, unless the key is in the cache.
Constraint compile_expression(Compiler::Impl& compiler, RequestKey key,
                              const std::function<composition::Part()>& write);

// The same, for an expression over other constraints, which it adds to the key. Throws unless they
// are this compiler's.
Constraint compose(Compiler::Impl& compiler, RequestKey key, Span<const Constraint> parts,
                   const std::function<composition::Part(std::vector<composition::Part>)>& join);

}  // namespace guideway

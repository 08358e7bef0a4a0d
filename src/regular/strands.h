#pragma once

#include "regular/builder.h"
#include "regular/explorer.h"
#include "regular/expr.h"

namespace guideway::regular {

// Store::partial_derivatives(), not memoised. The caller holds the store's lock.
Exprs find_strands(const Expr* expr, Builder& build, Explorer& explorer, Arena& arena);

}  // namespace guideway::regular

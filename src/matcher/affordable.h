#pragma once

#include <cstdint>

#include "matcher/pricing.h"

namespace guideway::matcher {

// Whether the path allows the token, and can then be finished within `limit`.
bool fits_after(Path& path, Pricing& pricing, TokenId token, std::uint64_t limit);

// Takes out of the path's ordinary mask the tokens after which it is not known to fit in `limit`.
// Tokens that lead to the same place are priced together.
void keep_affordable(Path& path, Pricing& pricing, std::uint64_t limit, Mask mask);

}  // namespace guideway::matcher

#pragma once

#include <cstdint>

#include "number/store.h"

namespace guideway::number {

// A bound that holds now and after any further bytes: each member that can still be spelled has a
// spelling that takes at most this many more bytes.
std::uint32_t completion_bound(const Prefix* prefix);

}  // namespace guideway::number

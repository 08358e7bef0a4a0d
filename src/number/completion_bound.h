#pragma once

#include <cstdint>

#include "number/store.h"

namespace guideway::number {

// Whatever follows the prefix, any member that is still in reach then takes at most so many bytes.
std::uint32_t completion_bound(const Prefix* prefix);

}  // namespace guideway::number

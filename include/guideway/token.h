#pragma once

#include <cstdint>

namespace guideway {

// A token's position in the logits.
using TokenId = std::int32_t;

}  // namespace guideway

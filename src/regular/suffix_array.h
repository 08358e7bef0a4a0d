#pragma once

#include <cstdint>
#include <string_view>

#include "support/metered.h"

namespace guideway::regular {

// The start of each suffix of the text but the empty one, in the order of the suffixes. It takes
// linear time and memory.
MeteredVector<std::uint32_t> sort_suffixes(std::u32string_view text);

}  // namespace guideway::regular

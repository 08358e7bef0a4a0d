#pragma once

#include <cstdint>

#include "number/cell.h"
#include "number/set.h"

namespace guideway::number {

// How many members can be spelled and told apart, or `cap` if there are more. Plain digits are read
// exactly, and all else as a double. Where several members read as one double, it may count low.
std::uint64_t count_members(const Set& set, const CellCutter& cutter, std::uint64_t cap);

}  // namespace guideway::number

#pragma once

#include <cstddef>

#include "runtime/program.h"

namespace guideway::runtime {

// As Constraint::precompute().
std::size_t precompute(Program& program, std::size_t limit);

}  // namespace guideway::runtime

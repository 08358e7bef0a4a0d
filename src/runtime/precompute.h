#pragma once

#include <atomic>
#include <cstddef>

#include "runtime/program.h"

namespace guideway::runtime {

// As Constraint::precompute().
std::size_t precompute(Program& program, std::size_t limit, const std::atomic<bool>* cancelled);

}  // namespace guideway::runtime

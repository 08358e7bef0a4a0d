#pragma once

#include <cstddef>
#include <memory>

#include "matcher/program.h"

namespace guideway::matcher {

// As Constraint::precompute().
std::size_t precompute(std::shared_ptr<Program> program, std::size_t limit);

}  // namespace guideway::matcher

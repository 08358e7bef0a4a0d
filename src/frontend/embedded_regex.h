#pragma once

#include <cstddef>
#include <string_view>

#include "frontend/scanner.h"
#include "regular/store.h"

namespace guideway::frontend {

// A regex inside a grammar, with its flags as letters. Its faults are reported at `offset`.
const regular::Expr* compile_regex(regular::Store& expressions, std::string_view pattern,
                                   std::string_view flags, const Scanner& scanner,
                                   std::size_t offset);

}  // namespace guideway::frontend

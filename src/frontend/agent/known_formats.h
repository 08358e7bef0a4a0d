#pragma once

#include <cstddef>
#include <string_view>

namespace guideway::agent {

// The place in ToolFormat::names() of the format that goes by this name, which may be an engine's.
// Throws invalid_argument if there is none.
std::size_t known_format_index(std::string_view name);

}  // namespace guideway::agent

#pragma once

// The least of fmt that has fmt::format. A host may supply any version.
#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif

#pragma once

#include <cstdint>

#include "matcher/path.h"

namespace guideway::matcher {

// Whether the scan is of a key or an item that must differ from earlier ones which it does not
// know. Its own shortest end may then be barred.
bool has_unknown_bars(const Survey::Scan& scan);

// Each is a bound in bytes on some completion that has no byte which coverage_of() calls lacking.
// The quick Closer may find a longer one, but the thorough one cannot. Text::kLongest is no bound.

// For all that is left after any one token, a suspect aside.
std::uint64_t ceiling(Path& path);

// For the rest of a scan's terminal after any of its tokens, from its form alone and with no
// filter.
std::uint64_t tail_bound(Cache& cache, const Survey::Scan& scan);

}  // namespace guideway::matcher

#pragma once

#include <vector>

#include "guideway/matcher.h"
#include "runtime/history.h"

namespace guideway::runtime {

// As Matcher::captures(). The recipe is the one that made the history's program.
std::vector<CapturedText> captures(const History& history, const Recipe& recipe);

}  // namespace guideway::runtime

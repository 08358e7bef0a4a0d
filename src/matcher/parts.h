#pragma once

#include <vector>

#include "matcher/cache.h"
#include "matcher/plan.h"

namespace guideway::matcher {

// Tokens that leave a scan's thread in one state.
struct Part {
  Thread thread;
  index::TokenSet tokens;
};

// Divides a scan's tokens as if its thread had no barred words. The parts may hold other tokens
// too, which the scan leaves out.
std::vector<Part> unbarred_parts(Cache& cache, const Survey::Scan& scan);

// The few tokens after which the string may yet be a barred word.
std::vector<Part> barred_parts(Cache& cache, const Survey::Scan& scan);

}  // namespace guideway::matcher

#pragma once

#include "guideway/batch.h"
#include "mask/row.h"

namespace guideway {

// All that a Batch asks of one matcher, as a single call on it.
class MatcherStep {
 public:
  // Sets all of the result but its error. `masks` has just the request's rows, and `known` has an
  // element for each, or is null. If it throws, the position is as it was and the rows may hold
  // anything.
  static void run(const Batch::Request& request, const Matrix<std::uint32_t>& masks,
                  mask::Row* known, float min_chance, Batch::Result& result);
};

}  // namespace guideway

#pragma once

#include <memory>

#include "runtime/cache.h"

namespace guideway {

// Puts into the index what most schemas need, so that the first requests do not wait for it: JSON's
// punctuation, numbers and strings, and the last characters that any maxLength allows.
void warm_up(const std::shared_ptr<runtime::Cache>& cache);

}  // namespace guideway

#pragma once

#include <cstddef>

#include "runtime/decoder.h"

namespace guideway::runtime {

// Takes a new decoder through as much of the prefix as stays in the prompt, and leaves the rest
// pending. Returns how many tokens it has backed off. Throws, with the place, unless some output
// starts with the prefix.
std::size_t prefill(Decoder& decoder, const MatcherOptions& options);

}  // namespace guideway::runtime

#pragma once

#include <cstdint>

#include "matcher/cache.h"
#include "matcher/closing/text.h"

namespace guideway::matcher {

// Which bytes of UTF-8 are tokens by themselves. A text of those costs at most a token a byte.
enum class Coverage : std::uint8_t { partial, all_but_rare, complete };

Coverage coverage_of(const Cache& cache);

// The bytes of the texts, or Text::kLongest if the vocabulary may lack a rare one of them.
inline std::uint64_t bytes_of(const Cache& cache, Extent extent) {
  const bool may_lack = extent.has_rare_byte && coverage_of(cache) != Coverage::complete;
  return may_lack ? Text::kLongest : extent.size;
}

inline std::uint64_t bytes_of(const Cache& cache, const Text& text) {
  return bytes_of(cache, extent_of(text));
}

}  // namespace guideway::matcher

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "guideway/matcher.h"
#include "matcher/sequence.h"

namespace guideway::matcher {

// As Matcher's calls of the same names. Each leaves the sequence where it was.
std::string forced_text(Sequence& sequence, std::size_t max_bytes);
std::vector<TokenId> forced_tokens(Sequence& sequence, const Encoder& encode,
                                   std::size_t max_bytes);

}  // namespace guideway::matcher

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "guideway/matcher.h"
#include "runtime/decoder.h"

namespace guideway::runtime {

// As Matcher's calls of the same names. Each leaves the decoder where it was.
std::string forced_text(Decoder& decoder, std::size_t max_bytes);
std::vector<TokenId> forced_tokens(Decoder& decoder, const Encoder& encode, std::size_t max_bytes);

}  // namespace guideway::runtime

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "guideway/matcher.h"
#include "runtime/decoder.h"

namespace guideway::runtime {

// For a text that ends the output so far: how much of it comes before the first byte at which a
// token could start and run on past its end. An encoder that knew what follows might cut the rest
// differently.
std::size_t settled_size(Decoder& decoder, std::string_view text);

// Whether some token starts with all of one token and the first byte of the next. If the next is
// not settled, neither is that one.
bool could_grow(const Decoder& decoder, TokenId token, TokenId next);

// As Matcher's calls of the same names. Each leaves the decoder where it was.
std::string forced_text(Decoder& decoder, std::size_t max_bytes);
std::vector<TokenId> forced_tokens(Decoder& decoder, const Encoder& encode, std::size_t max_bytes);

}  // namespace guideway::runtime

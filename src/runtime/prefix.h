#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "runtime/decoder.h"

namespace guideway::runtime {

// Takes a new decoder through as much of a prefix as ends the prompt, or through all of it if there
// is no prompt. With `heals`, it stops short of the last tokens if a longer one could take their
// place, and returns how many. Throws, with the place, unless some output starts with the prefix.
std::size_t prefill(Decoder& decoder, std::string_view prefix, std::span<const TokenId> prompt,
                    bool heals);

}  // namespace guideway::runtime

#pragma once

#include <cstdint>
#include <string>

#include "number/store.h"

namespace guideway::number {

// A bound that holds now and after any further bytes: each member that can still be spelled has a
// spelling that takes at most this many more bytes.
std::uint32_t completion_bound(const Prefix* prefix);

// No completion has fewer bytes than this text, which is most often one itself. It is empty unless
// the digits so far have a remainder to make up: a search would then try every string of digits.
std::string likely_completion(const Prefix* prefix);

}  // namespace guideway::number

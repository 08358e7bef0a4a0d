#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/random_grammar.h"

namespace guideway::test {

// The JSON text with one value replaced, wrapped, shortened, or given a part of the donor. Mutating
// bytes alone seldom leaves JSON. Returns nothing if either text is not JSON.
std::optional<std::string> mutate_json(std::string_view text, std::string_view donor, Dice& dice);

}  // namespace guideway::test

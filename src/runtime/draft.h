#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "guideway/logits.h"
#include "runtime/decoder.h"

namespace guideway::runtime {

// Accepts tokens until one is refused or is padding, and returns how many it took.
std::size_t accept_valid(Decoder& decoder, std::span<const TokenId> tokens);

// As Matcher's calls of the same names, once the arguments have been checked. Each leaves the
// decoder where it was.
std::size_t count_valid(Decoder& decoder, std::span<const TokenId> draft);

// `parents` is empty for a chain. The masks have exactly the vocabulary's width.
// `known` has an element for each of their rows, or is null.
std::size_t fill_draft_masks(Decoder& decoder, std::span<const TokenId> draft,
                             std::span<const std::int32_t> parents,
                             const Matrix<std::uint32_t>& masks, mask::Row* known);

}  // namespace guideway::runtime

#pragma once

#include <cstddef>
#include <cstdint>

namespace guideway::logits {

// Where its bit in the mask is clear, overwrites each of the `32 * words` logits with `fill`.
// The logits are floats as wide as `fill`, of which only the bits matter.
// They run on the best instruction set that the processor has.
void mask_blocks(const std::uint32_t* mask, std::size_t words, void* logits, std::uint32_t fill);
void mask_blocks(const std::uint32_t* mask, std::size_t words, void* logits, std::uint16_t fill);

}  // namespace guideway::logits

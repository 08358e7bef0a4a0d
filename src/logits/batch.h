#pragma once

// Applying a mask sets the logit of every token whose bit is clear to minus infinity, and leaves
// the others as they are. Logits past the end of the mask are padding, and are banned too.
//
// No arithmetic is done on a logit, so the kernels move bit patterns of 32 or 16 bits, and one
// kernel serves both half-precision formats. kernels.h has those for the CPU, and grid.h the one
// for a GPU. Both skip logits that the mask allows where they can, since the time goes on memory.
//
// The module has no state, no locks and no memory of its own, and knows nothing of constraints. The
// shapes of a batch are checked before any logit is written.

#include <cstddef>
#include <limits>

#include "guideway/logits.h"

// What masking on the CPU and on a GPU have in common. nvcc reads it as C++17.
namespace guideway::logits {

template <typename T>
inline constexpr T kMinusInfinity = -std::numeric_limits<T>::infinity();
template <>
inline constexpr Float16 kMinusInfinity<Float16>{0xFC00};
template <>
inline constexpr BFloat16 kMinusInfinity<BFloat16>{0xFF80};

// Throws Error if the rows of the logits overlap.
void check_stride(std::size_t rows, std::size_t columns, std::size_t stride);

// Throws Error if the masks or the logits lack one of the rows.
void check_rows(std::size_t mask_rows, std::size_t logits_rows, const RowIndices& rows);

}  // namespace guideway::logits

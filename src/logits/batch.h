#pragma once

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

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "guideway/span.h"

namespace guideway {

// The bits of 16-bit floats. Cast a buffer of your own half type to a buffer of these.
enum class Float16 : std::uint16_t {};
enum class BFloat16 : std::uint16_t {};

// A borrowed matrix. Row r is the `columns` elements that start at data + r * stride.
template <typename T>
struct Matrix {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;
};

// Sets logits[t] to -inf unless bit t % 32 of mask[t / 32] is set, and keeps the rest bit for bit.
// Logits past the end of the mask become -inf; bits past the end of the logits are ignored.
void apply_mask(Span<const std::uint32_t> mask, Span<float> logits) noexcept;
void apply_mask(Span<const std::uint32_t> mask, Span<Float16> logits) noexcept;
void apply_mask(Span<const std::uint32_t> mask, Span<BFloat16> logits) noexcept;

// The rows of a batch to work on, or every row of the logits if absent.
using RowIndices = std::optional<Span<const std::int32_t>>;

// Applies row r of `masks` to row r of `logits`, for each of the rows. Throws Error, and changes
// nothing, if either matrix lacks one of them or the rows of the logits overlap.
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<float>& logits,
                RowIndices rows = std::nullopt);
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<Float16>& logits,
                RowIndices rows = std::nullopt);
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<BFloat16>& logits,
                RowIndices rows = std::nullopt);

}  // namespace guideway

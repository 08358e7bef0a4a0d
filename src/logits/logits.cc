#include "guideway/logits.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "guideway/error.h"
#include "logits/batch.h"
#include "logits/kernels.h"
#include "support/format.h"

namespace guideway {
namespace {

using logits::kMinusInfinity;

template <typename T>
void mask_logits_row(Span<const std::uint32_t> mask, Span<T> row) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>;
  const std::size_t covered = std::min(row.size(), mask.size() * 32);
  const std::size_t words = covered / 32;
  logits::mask_blocks(mask.data(), words, row.data(), std::bit_cast<Bits>(kMinusInfinity<T>));
  for (std::size_t token = words * 32; token < covered; ++token) {
    if ((mask[words] >> (token % 32) & 1) == 0) row[token] = kMinusInfinity<T>;
  }
  std::fill(row.begin() + covered, row.end(), kMinusInfinity<T>);
}

template <typename T>
void mask_logits_batch(const Matrix<const std::uint32_t>& masks, const Matrix<T>& logits,
                       const RowIndices& rows) {
  logits::check_stride(logits.rows, logits.columns, logits.stride);
  logits::check_rows(masks.rows, logits.rows, rows);
  for (std::size_t i = 0; i < (rows ? rows->size() : logits.rows); ++i) {
    const std::size_t row = rows ? static_cast<std::size_t>((*rows)[i]) : i;
    mask_logits_row<T>({masks.data + row * masks.stride, masks.columns},
                       {logits.data + row * logits.stride, logits.columns});
  }
}

}  // namespace

void logits::check_stride(std::size_t rows, std::size_t columns, std::size_t stride) {
  if (rows > 1 && stride < columns) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the rows of the logits overlap: they are {} wide and {} apart",
                            columns, stride));
  }
}

void logits::check_rows(std::size_t mask_rows, std::size_t logits_rows, const RowIndices& rows) {
  const auto refuse = [&](const std::string& fault) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: there are {} rows of masks and {} of logits", fault, mask_rows,
                            logits_rows));
  };
  if (!rows && mask_rows < logits_rows) refuse("masks are missing");
  for (const std::int32_t row : rows.value_or(Span<const std::int32_t>())) {
    if (static_cast<std::size_t>(row) >= std::min(mask_rows, logits_rows)) {
      refuse(fmt::format("row {} is out of range", row));
    }
  }
}

void apply_mask(Span<const std::uint32_t> mask, Span<float> logits) noexcept {
  mask_logits_row(mask, logits);
}

void apply_mask(Span<const std::uint32_t> mask, Span<Float16> logits) noexcept {
  mask_logits_row(mask, logits);
}

void apply_mask(Span<const std::uint32_t> mask, Span<BFloat16> logits) noexcept {
  mask_logits_row(mask, logits);
}

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<float>& logits,
                RowIndices rows) {
  mask_logits_batch(masks, logits, rows);
}

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<Float16>& logits,
                RowIndices rows) {
  mask_logits_batch(masks, logits, rows);
}

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<BFloat16>& logits,
                RowIndices rows) {
  mask_logits_batch(masks, logits, rows);
}

}  // namespace guideway

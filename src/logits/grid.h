#pragma once

#include <cstddef>
#include <cstdint>

#include "logits/batch.h"

#ifdef __CUDACC__
#define GUIDEWAY_HOST_DEVICE __host__ __device__
#else
#define GUIDEWAY_HOST_DEVICE
#endif

// All of the GPU kernel but its launch, so that a test can play every thread on the CPU.
namespace guideway::logits {

template <typename T>
struct GridJob {
  Matrix<const std::uint32_t> masks;
  Matrix<T> logits;
  const std::int32_t* rows = nullptr;  // Null for the first `count` rows.
  std::size_t count = 0;
  T fill = kMinusInfinity<T>;
};

// Checks what can be checked without reading the device's memory.
template <typename T>
GridJob<T> make_grid_job(const Matrix<const std::uint32_t>& masks, const Matrix<T>& logits,
                         const RowIndices& rows) {
  check_stride(logits.rows, logits.columns, logits.stride);
  if (rows) return {masks, logits, rows->data(), rows->size()};
  check_rows(masks.rows, logits.rows, std::nullopt);
  return {masks, logits, nullptr, logits.rows};
}

// One thread's share of a dimension: `first`, and every `step` from there.
struct Stride {
  std::size_t first;
  std::size_t step;
};

// Logits are only ever written, so threads may share a row that is listed twice.
template <typename T>
GUIDEWAY_HOST_DEVICE void run_grid_thread(const GridJob<T>& job, Stride items, Stride tokens) {
  for (std::size_t item = items.first; item < job.count; item += items.step) {
    const std::size_t row = job.rows == nullptr ? item : static_cast<std::size_t>(job.rows[item]);
    if (row >= job.masks.rows || row >= job.logits.rows) continue;
    const std::uint32_t* mask = job.masks.data + row * job.masks.stride;
    T* logits = job.logits.data + row * job.logits.stride;
    for (std::size_t token = tokens.first; token < job.logits.columns; token += tokens.step) {
      const std::uint32_t word = token / 32 < job.masks.columns ? mask[token / 32] : 0;
      if ((word >> (token % 32) & 1) == 0) logits[token] = job.fill;
    }
  }
}

}  // namespace guideway::logits

#pragma once

#include <cstdint>

#include "guideway/logits.h"

struct CUstream_st;  // What a cudaStream_t points to.

// These need the target guideway::cuda, which GUIDEWAY_BUILD_CUDA builds.
namespace guideway::cuda {

// guideway::apply_mask for masks, logits and row indices that are all in memory that the current
// device can reach. It queues one kernel on `stream`, and neither waits nor allocates.
//
// Throws Error, and queues nothing, if the rows of the logits overlap, if there are no `rows` and
// masks are missing, or if the launch fails. The host cannot read `rows`, so an index that either
// matrix lacks is skipped.
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<float>& logits,
                CUstream_st* stream, RowIndices rows = std::nullopt);
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<Float16>& logits,
                CUstream_st* stream, RowIndices rows = std::nullopt);
void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<BFloat16>& logits,
                CUstream_st* stream, RowIndices rows = std::nullopt);

}  // namespace guideway::cuda

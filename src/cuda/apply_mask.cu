#include <cuda_runtime.h>

#include <algorithm>
#include <string>

#include "guideway/cuda.h"
#include "guideway/error.h"
#include "logits/grid.h"

namespace guideway::cuda {
namespace {

constexpr std::size_t kBlockThreads = 256;
constexpr std::size_t kTokensPerThread = 8;
constexpr std::size_t kMaxBlocks = 65535;  // In each dimension.

// The threads of a warp take adjacent tokens: they read one word, and their writes coalesce.
template <typename T>
__global__ void mask_kernel(const logits::GridJob<T> job) {
  logits::run_grid_thread(job, {blockIdx.y, gridDim.y},
                          {blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x});
}

unsigned blocks_for(std::size_t count, std::size_t per_block) {
  return static_cast<unsigned>(std::min((count - 1) / per_block + 1, kMaxBlocks));
}

template <typename T>
void launch(logits::GridJob<T> job, cudaStream_t stream) {
  if (job.count == 0 || job.logits.columns == 0) return;
  const dim3 grid(blocks_for(job.logits.columns, kBlockThreads * kTokensPerThread),
                  blocks_for(job.count, 1));
  void* arguments[] = {&job};
  const cudaError_t status =
      cudaLaunchKernel(mask_kernel<T>, grid, dim3(kBlockThreads), arguments, 0, stream);
  if (status != cudaSuccess) {
    throw Error(ErrorCode::invalid_argument,
                std::string("cannot launch the CUDA kernel: ") + cudaGetErrorString(status));
  }
}

}  // namespace

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<float>& logits,
                cudaStream_t stream, RowIndices rows) {
  launch(logits::make_grid_job(masks, logits, rows), stream);
}

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<Float16>& logits,
                cudaStream_t stream, RowIndices rows) {
  launch(logits::make_grid_job(masks, logits, rows), stream);
}

void apply_mask(const Matrix<const std::uint32_t>& masks, const Matrix<BFloat16>& logits,
                cudaStream_t stream, RowIndices rows) {
  launch(logits::make_grid_job(masks, logits, rows), stream);
}

}  // namespace guideway::cuda

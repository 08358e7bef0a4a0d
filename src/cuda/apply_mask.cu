#include <cuda_runtime.h>

#include <algorithm>
#include <string>

#include "guideway/cuda.h"
#include "guideway/error.h"
#include "logits/grid.h"

namespace guideway::cuda {
namespace {

constexpr std::size_t kMaxBlocks = 65535;  // In the second dimension.

// The threads of a warp take adjacent packets, so their reads and writes coalesce.
template <std::uint32_t Depth, typename T>
__global__ void mask_kernel(const logits::GridJob<T> job) {
  logits::run_grid_thread<Depth>(job, blockIdx.z * kMaxBlocks + blockIdx.y,
                                 {gridDim.x, blockIdx.x, threadIdx.x});
}

template <std::uint32_t Depth, typename T>
cudaError_t launch_at_depth(logits::GridJob<T> job, cudaStream_t stream) {
  const dim3 grid(logits::blocks_per_row<Depth>(job), std::min(job.count, kMaxBlocks),
                  (job.count - 1) / kMaxBlocks + 1);
  void* arguments[] = {&job};
  return cudaLaunchKernel(mask_kernel<Depth, T>, grid, logits::kBlockThreads, arguments, 0, stream);
}

// A small job ends soonest on the most threads. A large one gains more from starting fewer.
template <typename T>
cudaError_t launch_by_size(const logits::GridJob<T>& job, cudaStream_t stream) {
  const std::size_t blocks = job.count * logits::blocks_per_row<1>(job);
  if (blocks < 2000) return launch_at_depth<1>(job, stream);
  return blocks < 12000 ? launch_at_depth<4>(job, stream) : launch_at_depth<8>(job, stream);
}

template <typename T>
void launch(const logits::GridJob<T>& job, cudaStream_t stream) {
  if (job.count == 0 || job.logits.columns == 0) return;
  const cudaError_t status = launch_by_size(job, stream);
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

#include "guideway/cuda.h"

#include <cuda_runtime.h>

#include <memory>

#include "guideway/error.h"
#include "logits/grid_cases.h"

namespace guideway {
namespace {

bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

template <typename T>
auto upload(const std::vector<T>& values, cudaStream_t stream) {
  T* data = nullptr;
  const std::size_t bytes = values.size() * sizeof(T);
  if (bytes > 0) {
    EXPECT_EQ(cudaMalloc(&data, bytes), cudaSuccess);
    EXPECT_EQ(cudaMemcpyAsync(data, values.data(), bytes, cudaMemcpyHostToDevice, stream),
              cudaSuccess);
  }
  return std::unique_ptr<T, cudaError_t (*)(void*)>(data, cudaFree);
}

// Enough of them for the launches of large batches. All but the last few are out of range.
Rows many_rows(std::size_t count) {
  std::vector<std::int32_t> rows(count, -1);
  rows.insert(rows.end(), {2, 0, 1, 3, 2});
  return rows;
}

TEST(Cuda, AgreesWithTheCpuKernel) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const auto apply = [stream](auto& batch) {
    const auto indices = batch.rows.value_or(std::vector<std::int32_t>());
    const auto rows = upload(indices, stream);
    const auto masks = upload(batch.mask_data, stream);
    const auto logits = upload(batch.logit_data, stream);
    cuda::apply_mask(batch.masks(masks.get()), batch.logits(logits.get()), stream,
                     batch.indices(rows.get()));
    EXPECT_EQ(
        cudaMemcpyAsync(batch.logit_data.data(), logits.get(),
                        batch.logit_data.size() * sizeof(*logits), cudaMemcpyDeviceToHost, stream),
        cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  };
  compare_every_type_with_the_cpu_kernel(apply,
                                         {many_rows(500), many_rows(2000), many_rows(65533)});
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST(Cuda, ReportsALaunchThatFails) {
  if (has_gpu()) GTEST_SKIP() << "the launch would succeed";
  const std::uint32_t mask = 0;
  float logit = 0;
  EXPECT_THROW(cuda::apply_mask({&mask, 1, 1, 1}, Matrix<float>{&logit, 1, 1, 1}, nullptr), Error);
}

}  // namespace
}  // namespace guideway

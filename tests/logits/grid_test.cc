#include "logits/grid.h"

#include "guideway/error.h"
#include "logits/grid_cases.h"

namespace guideway {
namespace {

TEST(Grid, ItsThreadsTogetherAgreeWithTheCpuKernel) {
  for (const std::size_t threads : {1, 3, 256}) {
    compare_every_type_with_the_cpu_kernel([threads](auto& batch) {
      const auto job = logits::make_grid_job(
          batch.masks(batch.mask_data.data()), batch.logits(batch.logit_data.data()),
          batch.indices(batch.rows ? batch.rows->data() : nullptr));
      for (std::size_t y = 0; y < 2; ++y) {
        for (std::size_t x = 0; x < threads; ++x) {
          logits::run_grid_thread(job, {y, 2}, {x, threads});
        }
      }
    });
  }
}

TEST(Grid, RefusesMissingMasksAndOverlappingRows) {
  const Matrix<const std::uint32_t> masks{nullptr, 2, 1, 1};
  EXPECT_THROW(logits::make_grid_job(masks, Matrix<float>{nullptr, 3, 8, 8}, {}), Error);
  EXPECT_THROW(logits::make_grid_job(masks, Matrix<float>{nullptr, 2, 8, 7}, {}), Error);
}

}  // namespace
}  // namespace guideway

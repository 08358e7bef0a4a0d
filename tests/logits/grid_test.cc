#include "logits/grid.h"

#include "guideway/error.h"
#include "logits/grid_cases.h"

namespace guideway {
namespace {

template <std::uint32_t Depth>
void play_every_thread() {
  compare_every_type_with_the_cpu_kernel([](auto& batch) {
    const auto job = logits::make_grid_job(
        batch.masks(batch.mask_data.data()), batch.logits(batch.logit_data.data()),
        batch.indices(batch.rows ? batch.rows->data() : nullptr));
    const std::uint32_t blocks = logits::blocks_per_row<Depth>(job);
    for (std::size_t item = 0; item <= job.count; ++item) {
      for (std::uint32_t block = 0; block < blocks; ++block) {
        for (std::uint32_t thread = 0; thread < logits::kBlockThreads; ++thread) {
          logits::run_grid_thread<Depth>(job, item, {blocks, block, thread});
        }
      }
    }
  });
}

TEST(Grid, ItsThreadsTogetherAgreeWithTheCpuKernel) {
  play_every_thread<1>();
  play_every_thread<8>();
}

TEST(Grid, RefusesMissingMasksAndOverlappingRows) {
  const Matrix<const std::uint32_t> masks{nullptr, 2, 1, 1};
  EXPECT_THROW(logits::make_grid_job(masks, Matrix<float>{nullptr, 3, 8, 8}, {}), Error);
  EXPECT_THROW(logits::make_grid_job(masks, Matrix<float>{nullptr, 2, 8, 7}, {}), Error);
}

}  // namespace
}  // namespace guideway

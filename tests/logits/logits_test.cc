#include "guideway/logits.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>
#include <bit>
#include <limits>
#include <random>
#include <vector>

#include "guideway/error.h"

namespace guideway {
namespace {

constexpr float kMasked = -std::numeric_limits<float>::infinity();
constexpr std::array kDensities = {0.0, 0.01, 0.5, 0.9, 0.965, 0.99, 0.999, 1.0};

// Random bits, NaNs among them, at every alignment, with untouched neighbours on both sides.
template <typename T, typename Bits>
void compare_with_naive_masking(Bits minus_infinity) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 300; ++round) {
    const bool is_long = round % 3 == 0;  // Long enough for full words to be skipped.
    const std::size_t width = is_long ? 2000 + random() % 4500 : round % 200;
    const std::size_t start = random() % 33;
    std::bernoulli_distribution is_allowed(kDensities[random() % kDensities.size()]);
    std::vector<std::uint32_t> mask(is_long ? 60 + random() % 140 : random() % 9);
    for (std::size_t token = 0; token < 32 * mask.size(); ++token) {
      if (is_allowed(random)) mask[token / 32] |= 1U << (token % 32);
    }
    std::vector<Bits> expected(start + width + 32);
    std::vector<T> buffer;
    for (Bits& bits : expected) {
      bits = static_cast<Bits>(random());
      buffer.push_back(std::bit_cast<T>(bits));
    }
    for (std::size_t token = 0; token < width; ++token) {
      if (token / 32 >= mask.size() || (mask[token / 32] >> (token % 32) & 1) == 0) {
        expected[start + token] = minus_infinity;
      }
    }
    apply_mask(mask, Span<T>(buffer.data() + start, width));
    for (std::size_t i = 0; i < buffer.size(); ++i) {
      ASSERT_EQ(std::bit_cast<Bits>(buffer[i]), expected[i]) << "round " << round << " at " << i;
    }
  }
}

TEST(ApplyMask, EveryInstructionSetAgreesWithANaiveLoop) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    compare_with_naive_masking<float>(std::bit_cast<std::uint32_t>(kMasked));
    compare_with_naive_masking<Float16>(std::uint16_t{0xFC00});
    compare_with_naive_masking<BFloat16>(std::uint16_t{0xFF80});
  }
  hwy::SetSupportedTargetsForTest(0);
}

struct ApplyMaskBatch : testing::Test {
  std::vector<std::uint32_t> words = {0b01, 7, 0b10, 7, 0b00, 7};
  std::vector<float> values = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  Matrix<const std::uint32_t> masks = {words.data(), 3, 1, 2};
  Matrix<float> logits = {values.data(), 3, 2, 3};
};

TEST_F(ApplyMaskBatch, FollowsStrides) {
  apply_mask(masks, logits);
  EXPECT_EQ(values, (std::vector<float>{1, kMasked, 3, kMasked, 5, 6, kMasked, kMasked, 9}));
}

TEST_F(ApplyMaskBatch, TouchesOnlyTheListedRows) {
  apply_mask(masks, logits, std::vector<std::int32_t>());
  apply_mask(masks, logits, std::vector<std::int32_t>{1});
  EXPECT_EQ(values, (std::vector<float>{1, 2, 3, kMasked, 5, 6, 7, 8, 9}));
}

TEST_F(ApplyMaskBatch, ABadCallChangesNothing) {
  const std::vector<float> before = values;
  EXPECT_THROW(apply_mask(masks, logits, std::vector<std::int32_t>{0, 3}), Error);
  EXPECT_THROW(apply_mask(masks, logits, std::vector<std::int32_t>{0, -1}), Error);
  EXPECT_THROW(apply_mask(masks, Matrix<float>{values.data(), 3, 2, 1}), Error);
  masks.rows = 2;
  EXPECT_THROW(apply_mask(masks, logits), Error);
  EXPECT_EQ(values, before);
}

}  // namespace
}  // namespace guideway

#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "guideway/logits.h"

namespace guideway {

// A batch of random bits, NaNs among them, with gaps between its rows.
template <typename T>
struct GridCase {
  std::size_t words;
  std::size_t width;
  std::optional<std::vector<std::int32_t>> rows;
  std::vector<std::uint32_t> mask_data = std::vector<std::uint32_t>(5 * (words + 1));
  std::vector<T> logit_data = std::vector<T>(4 * (width + 3));

  Matrix<const std::uint32_t> masks(const std::uint32_t* data) const {
    return {data, 5, words, words + 1};
  }
  Matrix<T> logits(T* data) const { return {data + 1, 4, width, width + 3}; }
  RowIndices indices(const std::int32_t* data) const {
    return rows ? RowIndices({data, rows->size()}) : std::nullopt;
  }
};

// `apply` masks the logits of a GridCase<T> in place.
template <typename T, typename Apply>
void compare_with_the_cpu_kernel(Apply apply) {
  using Rows = std::optional<std::vector<std::int32_t>>;
  std::mt19937 random(1);
  for (const std::size_t width : {0, 1, 31, 32, 33, 95, 96, 97, 2049, 5000}) {
    for (const std::size_t words : {0, 3, 157}) {
      for (const Rows& rows : {Rows(), Rows(std::in_place), Rows({3, 0, 3}), Rows({4, 1, -1, 9})}) {
        GridCase<T> batch{words, width, rows};
        for (std::uint32_t& word : batch.mask_data) word = random();
        for (T& logit : batch.logit_data) {
          const auto bits = random();
          std::memcpy(&logit, &bits, sizeof(T));
        }
        std::vector<std::int32_t> present;  // The CPU kernel refuses the rows that a grid skips.
        for (const std::int32_t row : rows.value_or(std::vector{0, 1, 2, 3})) {
          if (row >= 0 && row < 4) present.push_back(row);
        }
        std::vector<T> expected = batch.logit_data;
        apply_mask(batch.masks(batch.mask_data.data()), batch.logits(expected.data()), present);
        apply(batch);
        ASSERT_EQ(
            std::memcmp(batch.logit_data.data(), expected.data(), expected.size() * sizeof(T)), 0)
            << width << " logits, " << words << " words, " << present.size() << " rows";
      }
    }
  }
}

template <typename Apply>
void compare_every_type_with_the_cpu_kernel(Apply apply) {
  compare_with_the_cpu_kernel<float>(apply);
  compare_with_the_cpu_kernel<Float16>(apply);
  compare_with_the_cpu_kernel<BFloat16>(apply);
}

}  // namespace guideway

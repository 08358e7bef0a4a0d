#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "guideway/logits.h"

namespace guideway {

using Rows = std::optional<std::vector<std::int32_t>>;

// A batch of random bits, NaNs among them, with gaps between its rows.
template <typename T>
struct GridCase {
  std::size_t words;
  std::size_t width;
  Rows rows;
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

// As often as not, it allows all, nothing, all but one or only one.
inline std::uint32_t random_mask_word(std::mt19937& random) {
  const std::uint32_t one = 1U << random() % 32;
  const std::uint32_t plain[] = {~0U, 0, ~one, one};
  return random() % 2 == 0 ? plain[random() % 4] : random();
}

// `apply` masks the logits of a GridCase<T> in place.
template <typename T, typename Apply>
void compare_with_the_cpu_kernel(Apply apply, const std::vector<Rows>& selections) {
  std::mt19937 random(1);
  for (const std::size_t width : {0, 1, 31, 32, 33, 95, 96, 97, 2049, 5000, 20002}) {
    for (const std::size_t words : {0, 3, 157, 626}) {
      for (const Rows& rows : selections) {
        GridCase<T> batch{words, width, rows};
        for (std::uint32_t& word : batch.mask_data) word = random_mask_word(random);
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
void compare_every_type_with_the_cpu_kernel(Apply apply, std::vector<Rows> selections = {}) {
  selections.insert(selections.end(),
                    {Rows(), Rows(std::in_place), Rows({3, 0, 3}), Rows({4, 1, -1, 9})});
  compare_with_the_cpu_kernel<float>(apply, selections);
  compare_with_the_cpu_kernel<Float16>(apply, selections);
  compare_with_the_cpu_kernel<BFloat16>(apply, selections);
}

}  // namespace guideway

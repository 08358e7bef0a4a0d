#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "guideway/error.h"
#include "guideway/logits.h"
#include "support/format.h"

namespace guideway {

template <typename... Arguments>
[[noreturn]] void throw_invalid_argument(fmt::format_string<Arguments...> format,
                                         Arguments&&... arguments) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Throws unless there are this many rows to write, each with memory of its own.
inline void check_mask_rows(const Matrix<std::uint32_t>& masks, std::size_t rows) {
  if (masks.rows < rows) {
    throw_invalid_argument("the masks have {} rows and need {}", masks.rows, rows);
  }
  if (masks.rows > 1 && masks.stride < masks.columns) {
    throw_invalid_argument("the rows of the masks overlap");
  }
}

inline Span<std::uint32_t> mask_row(const Matrix<std::uint32_t>& masks, std::size_t row) {
  return {masks.data + row * masks.stride, masks.columns};
}

// Clears a mask from one of its words on.
inline void clear_mask(Span<std::uint32_t> mask, std::size_t first_literal = 0) {
  std::fill(mask.begin() + first_literal, mask.end(), 0);
}

inline void check_min_chance(float chance) {
  if (chance >= 0 && chance <= 1) return;
  throw_invalid_argument("min_chance must be from 0 to 1, not {}", chance);
}

}  // namespace guideway

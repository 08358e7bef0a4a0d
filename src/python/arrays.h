#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>
#include <string>

#include "bindings.h"

namespace guideway::python {

using Indices = std::optional<std::vector<std::int32_t>>;

inline RowIndices as_span(const Indices& indices) {
  return indices ? RowIndices(*indices) : std::nullopt;
}

[[noreturn]] inline void refuse_array(const char* name, const char* requirement) {
  throw Error(ErrorCode::invalid_argument, std::string(name) + " must " + requirement);
}

// Borrows the memory of a buffer or a DLPack tensor. It never copies, since writes would be lost.
template <typename Array>
Array borrow_array(nb::handle object, const char* name) {
  Array array;
  if (!nb::try_cast(object, array, /*convert=*/false) || !array.is_valid()) {
    refuse_array(name, Array::ReadOnly ? "be an array or a tensor"
                                       : "be a writable array, or a tensor without gradients");
  }
  if (array.device_type() != nb::device::cpu::value) refuse_array(name, "be in the CPU's memory");
  return array;
}

// A one-dimensional array is one row.
template <typename T, typename Array>
Matrix<T> as_matrix(const Array& array, const char* name) {
  if (array.ndim() != 1 && array.ndim() != 2) refuse_array(name, "have one or two dimensions");
  const std::size_t last = array.ndim() - 1;
  const std::size_t rows = last == 0 ? 1 : array.shape(0);
  const std::int64_t stride = rows > 1 && array.size() > 0 ? array.stride(0) : 0;
  if ((array.shape(last) > 1 && rows > 0 && array.stride(last) != 1) || stride < 0 ||
      reinterpret_cast<std::uintptr_t>(array.data()) % alignof(T) != 0) {
    refuse_array(name, "have contiguous, aligned rows in ascending order");
  }
  return {static_cast<T*>(array.data()), rows, array.shape(last), static_cast<std::size_t>(stride)};
}

template <typename Word, typename Array>
Matrix<Word> as_masks(const Array& array) {
  if (array.dtype() != nb::dtype<std::int32_t>() && array.dtype() != nb::dtype<std::uint32_t>()) {
    refuse_array("the mask", "be int32 or uint32");
  }
  return as_matrix<Word>(array, "the mask");
}

}  // namespace guideway::python

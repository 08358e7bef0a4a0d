#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>

#include "bindings.h"

namespace guideway::python {

// A short way to the memory of the commonest arrays. Asking for a buffer or a DLPack capsule takes
// longer than making or applying a mask.
//
// It takes a NumPy array or a torch tensor that is one contiguous, writable row in the CPU's
// memory, and is empty for any other object. It owns nothing, so keep the GIL while you use it.
struct PlainRow {
  static PlainRow of(PyObject* object);

  // Empty unless the elements are of this kind, and of T's size.
  template <typename T>
  Span<T> as(nb::dlpack::dtype_code code) const {
    if (type != nb::dlpack::dtype{static_cast<std::uint8_t>(code), 8 * sizeof(T), 1}) return {};
    return {static_cast<T*>(data), size};
  }

  Span<std::uint32_t> as_mask() const {
    const auto words = as<std::uint32_t>(nb::dlpack::dtype_code::Int);
    return words.empty() ? as<std::uint32_t>(nb::dlpack::dtype_code::UInt) : words;
  }

  void* data = nullptr;
  std::size_t size = 0;
  nb::dlpack::dtype type;
};

}  // namespace guideway::python

#include "plain_row.h"

#include <array>
#include <cstring>

// Only the layout of arrays, which needs no call into NumPy.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/ndarraytypes.h>

namespace guideway::python {
namespace {

// The start of version 1 of DLPack's table of C functions.
struct DlpackExchange {
  std::uint32_t major;
  std::uint32_t minor;
  std::array<void*, 4> unused;
  int (*view)(void* object, nb::dlpack::dltensor* tensor);  // 0, or -1 with a Python error.
};

// The types that have been met, which are kept for good. Guarded by the GIL.
struct {
  const PyTypeObject* numpy = nullptr;
  const PyTypeObject* torch = nullptr;
  const DlpackExchange* exchange = nullptr;
} known_arrays;

void meet_torch(nb::handle type) {
  constexpr const char* kCapsule = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kCapsule) == 0) return;
  const auto* exchange =
      static_cast<DlpackExchange*>(PyCapsule_GetPointer(capsule.ptr(), kCapsule));
  if (exchange->major != 1 || exchange->view == nullptr) return;
  if (!type.attr("__module__").equal(nb::str("torch"))) return;
  known_arrays.exchange = exchange;
  known_arrays.torch = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
}

// Subclasses may give their memory another meaning, so they go the long way.
void meet_array_type(PyTypeObject* type) {
  if (PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) == 0) {
    if (std::strcmp(type->tp_name, "numpy.ndarray") == 0) known_arrays.numpy = type;
  } else if (known_arrays.torch == nullptr && std::strcmp(type->tp_name, "Tensor") == 0) {
    meet_torch(reinterpret_cast<PyObject*>(type));
  }
}

// 0 unless the shape is that of one row.
template <typename Size>
std::size_t row_width(const Size* shape, int dimensions) {
  return dimensions == 1 || (dimensions == 2 && shape[0] == 1) ? shape[dimensions - 1] : 0;
}

nb::dlpack::dtype numpy_element(int type) {
  switch (type) {
    case NPY_INT32:
      return nb::dtype<std::int32_t>();
    case NPY_UINT32:
      return nb::dtype<std::uint32_t>();
    case NPY_FLOAT32:
      return nb::dtype<float>();
    case NPY_FLOAT16:
      return {nb::dtype<float>().code, 16, 1};
    default:
      return {};
  }
}

PlainRow numpy_row(PyArrayObject* array) {
  const bool is_native = PyArray_ISNBO(PyArray_DESCR(array)->byteorder);
  if (!is_native || !PyArray_CHKFLAGS(array, NPY_ARRAY_CARRAY)) return {};
  return {PyArray_DATA(array), row_width(PyArray_DIMS(array), PyArray_NDIM(array)),
          numpy_element(PyArray_TYPE(array))};
}

PlainRow torch_row(PyObject* object) {
  nb::dlpack::dltensor tensor;
  if (known_arrays.exchange->view(object, &tensor) != 0) {
    PyErr_Clear();  // The long way says what is wrong.
    return {};
  }
  const std::size_t width = row_width(tensor.shape, tensor.ndim);
  if (width == 0 || tensor.data == nullptr || tensor.device.device_type != nb::device::cpu::value ||
      (tensor.strides != nullptr && tensor.strides[tensor.ndim - 1] != 1)) {
    return {};
  }
  char* data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(data) * 8 % tensor.dtype.bits != 0) return {};
  return {data, width, tensor.dtype};
}

}  // namespace

PlainRow PlainRow::of(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  if (type != known_arrays.numpy && type != known_arrays.torch) meet_array_type(type);
  if (type == known_arrays.numpy) return numpy_row(reinterpret_cast<PyArrayObject*>(object));
  return type == known_arrays.torch ? torch_row(object) : PlainRow();
}

}  // namespace guideway::python

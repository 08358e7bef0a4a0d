#include "arrays.h"
#include "bindings.h"

namespace guideway::python {
namespace {

bool has_16_bit_type(const nb::ndarray<>& array, nb::dlpack::dtype_code code) {
  return array.dtype() == nb::dlpack::dtype{static_cast<std::uint8_t>(code), 16, 1};
}

void apply_mask_to_array(nb::handle mask_object, nb::handle logits_object,
                         const std::optional<std::vector<std::int32_t>>& rows) {
  const auto mask = borrow_array<nb::ndarray<nb::ro>>(mask_object, "the mask");
  const auto logits = borrow_array<nb::ndarray<>>(logits_object, "the logits");
  const auto masks = as_masks<const std::uint32_t>(mask);
  const auto apply_as = [&]<typename T>(T /*element*/) {
    const Matrix<T> matrix = as_matrix<T>(logits, "the logits");
    without_gil([&] { apply_mask(masks, matrix, rows ? RowIndices(*rows) : std::nullopt); });
  };
  if (logits.dtype() == nb::dtype<float>()) {
    apply_as(float());
  } else if (has_16_bit_type(logits, nb::dlpack::dtype_code::Float)) {
    apply_as(Float16());
  } else if (has_16_bit_type(logits, nb::dlpack::dtype_code::Bfloat)) {
    apply_as(BFloat16());
  } else {
    refuse_array("the logits", "be float32, float16 or bfloat16");
  }
}

}  // namespace

void bind_logits(nb::module_& module) {
  module.def("apply_mask", apply_mask_to_array, nb::arg("mask"), nb::arg("logits"),
             nb::arg("rows") = nb::none());
}

}  // namespace guideway::python

#include "arrays.h"
#include "bindings.h"
#include "plain_row.h"

namespace guideway::python {
namespace {

bool has_16_bit_type(const nb::ndarray<>& array, nb::dlpack::dtype_code code) {
  return array.dtype() == nb::dlpack::dtype{static_cast<std::uint8_t>(code), 16, 1};
}

// One row takes too little time to hand over the GIL.
template <typename T>
bool apply_to_plain_row(Span<const std::uint32_t> mask, Span<T> logits) {
  if (logits.empty()) return false;
  apply_mask(mask, logits);
  return true;
}

bool apply_to_plain_arrays(nb::handle mask_object, nb::handle logits_object) {
  using Code = nb::dlpack::dtype_code;
  const Span<std::uint32_t> mask = PlainRow::of(mask_object.ptr()).as_mask();
  if (mask.empty()) return false;
  const PlainRow logits = PlainRow::of(logits_object.ptr());
  return apply_to_plain_row(mask, logits.as<float>(Code::Float)) ||
         apply_to_plain_row(mask, logits.as<Float16>(Code::Float)) ||
         apply_to_plain_row(mask, logits.as<BFloat16>(Code::Bfloat));
}

void apply_mask_to_array(nb::handle mask_object, nb::handle logits_object,
                         const std::optional<std::vector<std::int32_t>>& rows) {
  if (!rows && apply_to_plain_arrays(mask_object, logits_object)) return;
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

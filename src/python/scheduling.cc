#include <vector>

#include "arrays.h"
#include "bindings.h"

// These calls keep the GIL, so that no other Python thread can enter a matcher that they are using.
namespace guideway::python {
namespace {

std::size_t fill_draft_masks(Matcher& matcher, const std::vector<TokenId>& draft, nb::handle masks,
                             const Indices& parents) {
  const auto array = borrow_array<nb::ndarray<>>(masks, "the mask");
  return matcher.fill_draft_masks(draft, as_masks<std::uint32_t>(array), as_span(parents));
}

nb::bytes forced_text(Matcher& matcher, std::size_t max_bytes) {
  const std::string text = matcher.forced_text(max_bytes);
  return nb::bytes(text.data(), text.size());
}

std::vector<TokenId> forced_tokens(Matcher& matcher, const nb::callable& encode,
                                   std::size_t max_bytes) {
  const auto call = [&](std::string_view text) {
    std::vector<TokenId> tokens;
    if (!nb::try_cast(encode(to_str(text)), tokens)) {
      nb::raise_type_error("encode must return a sequence of token ids");
    }
    return tokens;
  };
  return matcher.forced_tokens(call, max_bytes);
}

}  // namespace

void bind_scheduling(nb::class_<Matcher>& type) {
  const auto max_bytes = nb::arg("max_bytes") = Matcher::kMaxForcedBytes;
  type.def("allows", &Matcher::allows, nb::arg("token"))
      .def(
          "count_valid",
          [](Matcher& self, const std::vector<TokenId>& draft) { return self.count_valid(draft); },
          nb::arg("draft"))
      .def("fill_draft_masks", fill_draft_masks, nb::arg("draft"), nb::arg("masks"),
           nb::arg("parents") = nb::none())
      .def("propose", &Matcher::propose, nb::arg("max_tokens"),
           nb::arg("min_chance") = Matcher::kMinChance)
      .def("forced_text", forced_text, max_bytes)
      .def("forced_tokens", forced_tokens, nb::arg("encode"), max_bytes);
}

}  // namespace guideway::python

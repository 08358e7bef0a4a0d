#include <algorithm>
#include <functional>
#include <future>

#include "arrays.h"
#include "bindings.h"

// These calls keep the GIL, so that no other Python thread can enter a matcher that they are using.
namespace guideway::python {
namespace {

using Indices = std::optional<std::vector<std::int32_t>>;

RowIndices as_span(const Indices& indices) { return indices ? RowIndices(*indices) : std::nullopt; }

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

// Gives an equal run of the tasks to each thread, this one included.
void run_on_threads(std::size_t threads, std::size_t count,
                    const std::function<void(std::size_t)>& task) {
  const std::size_t runs = std::min(threads, count);
  const auto run = [&](std::size_t number) {
    for (std::size_t i = count * number / runs; i < count * (number + 1) / runs; ++i) task(i);
  };
  std::vector<std::future<void>> others;  // Each waits for its thread when it is destroyed.
  for (std::size_t number = 1; number < runs; ++number) {
    others.push_back(std::async(std::launch::async, run, number));
  }
  if (runs > 0) run(0);
}

void fill_batch(const std::vector<nb::object>& objects, nb::handle masks, const Indices& rows,
                std::size_t threads) {
  if (threads == 0) throw Error(ErrorCode::invalid_argument, "threads must be at least 1");
  const auto array = borrow_array<nb::ndarray<>>(masks, "the mask");
  std::vector<Matcher*> matchers(objects.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!nb::try_cast(objects[i], matchers[i])) {
      nb::raise_type_error("expected a Matcher, not %s", nb::inst_name(objects[i]).c_str());
    }
  }
  fill_masks(matchers, as_masks<std::uint32_t>(array), as_span(rows),
             std::bind_front(run_on_threads, threads));
}

}  // namespace

void bind_scheduling(nb::module_& module, nb::class_<Matcher>& type) {
  const auto max_bytes = nb::arg("max_bytes") = Matcher::kMaxForcedBytes;
  type.def("allows", &Matcher::allows, nb::arg("token"))
      .def(
          "count_valid",
          [](Matcher& self, const std::vector<TokenId>& draft) { return self.count_valid(draft); },
          nb::arg("draft"))
      .def("fill_draft_masks", fill_draft_masks, nb::arg("draft"), nb::arg("masks"),
           nb::arg("parents") = nb::none())
      .def("forced_text", forced_text, max_bytes)
      .def("forced_tokens", forced_tokens, nb::arg("encode"), max_bytes);
  module.def("fill_masks", fill_batch, nb::arg("matchers"), nb::arg("masks"),
             nb::arg("rows") = nb::none(), nb::kw_only(), nb::arg("threads") = 1);
}

}  // namespace guideway::python

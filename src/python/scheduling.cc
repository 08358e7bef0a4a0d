#include <algorithm>
#include <thread>
#include <utility>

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

// The threads of the latest call that asked for any. Guarded by the GIL, and never destroyed.
struct {
  const Executor* executor = nullptr;
  std::size_t threads = 0;
} kept_pool;

const Executor& executor_for(std::size_t threads) {
  static const Executor none;
  static const std::size_t cores = std::max(std::thread::hardware_concurrency(), 2U);
  threads = std::min({threads, cores, ThreadPool::kMaxThreads});
  if (threads == 1) return none;
  if (kept_pool.executor == nullptr || kept_pool.threads != threads) {
    delete std::exchange(kept_pool.executor, new Executor(ThreadPool(threads)));
    kept_pool.threads = threads;
  }
  return *kept_pool.executor;
}

// A child has none of its parent's threads, so it must leave their pool alone.
void forget_pool_at_fork() {
  const nb::object hook = nb::getattr(nb::module_::import_("os"), "register_at_fork", nb::none());
  if (hook.is_none()) return;
  hook(nb::arg("after_in_child") = nb::cpp_function([] { kept_pool = {}; }));
}

Matcher* matcher_of(nb::handle object) {
  static const nb::handle type = nb::type<Matcher>();
  // The general cast looks the type up each time, while the other threads wait.
  if (object.type().is(type) && nb::inst_ready(object)) return nb::inst_ptr<Matcher>(object);
  Matcher* matcher = nullptr;
  if (!nb::try_cast(object, matcher)) {
    nb::raise_type_error("expected a Matcher, not %s", nb::inst_name(object).c_str());
  }
  return matcher;
}

void fill_batch(const std::vector<nb::object>& objects, nb::handle masks, const Indices& rows,
                std::size_t threads) {
  const auto array = borrow_array<nb::ndarray<>>(masks, "the mask");
  std::vector<Matcher*> matchers(objects.size());
  std::ranges::transform(objects, matchers.begin(), matcher_of);
  fill_masks(matchers, as_masks<std::uint32_t>(array), as_span(rows), executor_for(threads));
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
  forget_pool_at_fork();
  module.def("fill_masks", fill_batch, nb::arg("matchers"), nb::arg("masks"),
             nb::arg("rows") = nb::none(), nb::kw_only(), nb::arg("threads") = 1);
}

}  // namespace guideway::python

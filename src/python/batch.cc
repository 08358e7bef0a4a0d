#include <algorithm>
#include <thread>
#include <utility>

#include "arrays.h"
#include "bindings.h"

namespace guideway::python {
namespace {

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

// An argument with an entry for each request. Each is a number, a sequence of them or None.
class Entries {
 public:
  Entries(nb::handle given, std::size_t count, const char* name) : name_(name) {
    if (given.is_none()) return;
    const nb::list entries(plain(given));
    if (entries.size() != count) {
      throw Error(ErrorCode::invalid_argument,
                  std::string(name) + " must have an entry for each matcher");
    }
    numbers_.reserve(count);
    ends_.reserve(count + 1);
    ends_.push_back(0);
    for (const nb::handle entry : entries) {
      add(entry);
      ends_.push_back(numbers_.size());
    }
  }

  Span<const std::int32_t> operator[](std::size_t i) const {
    if (ends_.empty()) return {};
    return {numbers_.data() + ends_[i], ends_[i + 1] - ends_[i]};
  }

 private:
  // An array or a tensor gives its numbers far sooner all at once.
  static nb::object plain(nb::handle object) {
    if (PyLong_Check(object.ptr()) || PyList_Check(object.ptr())) return nb::borrow(object);
    return nb::hasattr(object, "tolist") ? object.attr("tolist")() : nb::borrow(object);
  }

  void add(nb::handle given) {
    if (given.is_none()) return;
    const nb::object entry = plain(given);
    if (PyLong_Check(entry.ptr())) return add_number(entry);
    for (const nb::handle number : entry) add_number(number);
  }

  void add_number(nb::handle number) {
    if (!nb::try_cast(number, numbers_.emplace_back())) {
      nb::raise_type_error("%s must hold integers of 32 bits", name_);
    }
  }

  const char* name_;
  std::vector<std::int32_t> numbers_;
  std::vector<std::size_t> ends_;
};

class PythonBatch {
 public:
  PythonBatch(nb::handle masks, std::size_t threads, float min_chance)
      : array_(borrow_array<nb::ndarray<>>(masks, "the mask")),
        batch_(as_masks<std::uint32_t>(array_), min_chance),
        threads_(threads),
        result_type_(nb::module_::import_("guideway._batch").attr("StepResults")) {
    executor_for(threads);
  }

  // The list of matchers is a copy, so no other thread can free one.
  nb::object step(const std::vector<nb::object>& matchers, nb::handle tokens, nb::handle drafts,
                  nb::handle parents, nb::handle rows, std::size_t propose) {
    const std::size_t count = matchers.size();
    const Entries latest(tokens, count, "tokens");
    const Entries drafted(drafts, count, "drafts");
    const Entries trees(parents, count, "parents");
    const Entries places(rows, count, "rows");
    std::vector<Batch::Request> requests(count);
    for (std::size_t i = 0; i < count; ++i) {
      requests[i] = {matchers[i].is_none() ? nullptr : matcher_of(matchers[i]), latest[i],
                     drafted[i]};
      requests[i].propose = propose;
      if (!trees[i].empty()) requests[i].parents = trees[i];
      if (places[i].empty()) continue;
      if (places[i].size() > 1 || places[i][0] < 0) refuse_array("each row", "be one index");
      requests[i].row = places[i][0];
    }
    const Use use(is_in_use_);
    const Executor executor = executor_for(threads_);  // Another thread may replace the kept one.
    return to_python(without_gil([&] { return batch_.step(requests, executor); }), propose != 0);
  }

  void forget() {
    const Use use(is_in_use_);
    batch_.forget();
  }

 private:
  // The GIL guards the flag.
  class Use {
   public:
    explicit Use(bool& flag) : flag_(flag) {
      if (std::exchange(flag, true)) {
        throw Error(ErrorCode::invalid_argument, "the batch is in use by another call");
      }
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { flag_ = false; }

   private:
    bool& flag_;
  };

  nb::object to_python(Span<const Batch::Result> results, bool has_proposals) const {
    nb::list accepted;
    nb::list valid;
    const nb::dict errors;
    nb::list proposed;
    for (std::size_t i = 0; i < results.size(); ++i) {
      accepted.append(results[i].accepted);
      valid.append(results[i].valid);
      if (has_proposals) proposed.append(results[i].proposed);
      if (results[i].error) errors[nb::int_(i)] = to_exception(*results[i].error);
    }
    return result_type_(accepted, valid, errors, proposed);
  }

  nb::ndarray<> array_;
  Batch batch_;
  std::size_t threads_;
  nb::object result_type_;
  bool is_in_use_ = false;
};

}  // namespace

void bind_batch(nb::module_& module) {
  forget_pool_at_fork();
  module.def("fill_masks", fill_batch, nb::arg("matchers"), nb::arg("masks"),
             nb::arg("rows") = nb::none(), nb::kw_only(), nb::arg("threads") = 1);
  nb::class_<PythonBatch>(module, "Batch")
      .def(nb::init<nb::handle, std::size_t, float>(), nb::arg("masks"), nb::kw_only(),
           nb::arg("threads") = 1, nb::arg("min_chance") = Matcher::kMinChance)
      .def("step", &PythonBatch::step, nb::arg("matchers"), nb::arg("tokens") = nb::none(),
           nb::kw_only(), nb::arg("drafts") = nb::none(), nb::arg("parents") = nb::none(),
           nb::arg("rows") = nb::none(), nb::arg("propose") = 0)
      .def("forget", &PythonBatch::forget);
}

}  // namespace guideway::python

#include <utility>

#include "arrays.h"
#include "bindings.h"
#include "plain_row.h"

namespace guideway::python {
namespace {

PyObject* fill_mask_step(Matcher& matcher, PyObject* object) {
  if (const Span<std::uint32_t> words = PlainRow::of(object).as_mask(); !words.empty()) {
    matcher.fill_mask(words);
  } else {
    const auto array = borrow_array<nb::ndarray<>>(object, "the mask");
    const auto masks = as_masks<std::uint32_t>(array);
    if (masks.rows != 1) refuse_array("the mask", "be one row");
    matcher.fill_mask({masks.data, masks.columns});
  }
  Py_RETURN_NONE;
}

PyObject* accept_step(Matcher& matcher, PyObject* object) {
  int overflow = 0;
  const long token = PyLong_AsLongAndOverflow(object, &overflow);
  if (token == -1 && PyErr_Occurred() != nullptr) return nullptr;
  if (overflow != 0 || !std::in_range<TokenId>(token)) {
    throw Error(ErrorCode::invalid_argument, "the token is outside the vocabulary");
  }
  return Py_NewRef(matcher.accept(static_cast<TokenId>(token)) ? Py_True : Py_False);
}

using Step = PyObject* (*)(Matcher&, PyObject*);

// The interpreter has already checked the type of `self`.
template <Step Function>
PyObject* call_step(PyObject* self, PyObject* argument) noexcept {
  try {
    if (nb::inst_ready(self)) return Function(*nb::inst_ptr<Matcher>(self), argument);
    PyErr_SetString(PyExc_TypeError, "Matcher.__init__ has not run");
  } catch (const Error& error) {
    set_python_error(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

// The calls made for every token are plain C methods, which the interpreter enters directly. They
// keep the GIL: handing it over would cost more than they do.
template <Step Function>
void bind_step(nb::handle type, const char* name, const char* documentation) {
  static PyMethodDef method = {name, call_step<Function>, METH_O, documentation};
  PyObject* descriptor = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method);
  if (descriptor == nullptr) throw nb::python_error();
  type.attr(name) = nb::steal(descriptor);
}

void construct_matcher(Matcher* place, const Constraint& constraint,
                       std::optional<std::vector<TokenId>> stop_token_ids,
                       std::optional<std::size_t> max_tokens, bool leave_room, nb::handle prefix,
                       std::optional<std::vector<TokenId>> prompt, bool token_healing) {
  const MatcherOptions options{std::move(stop_token_ids),        max_tokens,        leave_room,
                               std::string(Text(prefix).view()), std::move(prompt), token_healing};
  new (place) Matcher(constraint, options);
}

nb::list captures_of(Matcher& matcher) {
  nb::list pairs;
  for (const auto& [name, text] : matcher.captures()) {
    pairs.append(nb::make_tuple(to_str(name), nb::bytes(text.data(), text.size())));
  }
  return pairs;
}

}  // namespace

void bind_matcher(nb::module_& module) {
  nb::class_<Matcher> type(module, "Matcher");
  type.def("__init__", construct_matcher, nb::arg("constraint"), nb::kw_only(),
           nb::arg("stop_token_ids") = nb::none(), nb::arg("max_tokens") = nb::none(),
           nb::arg("leave_room") = true, nb::arg("prefix") = "", nb::arg("prompt") = nb::none(),
           nb::arg("token_healing") = true)
      .def(
          "accept_text",
          [](Matcher& self, nb::handle text) { return self.accept_text(Text(text).view()); },
          nb::arg("text"))
      .def("rollback", &Matcher::rollback, nb::arg("count"))
      .def("fork", &Matcher::fork)
      .def("reset", &Matcher::reset)
      .def("is_complete", &Matcher::is_complete)
      .def("is_finished", &Matcher::is_finished)
      .def("shortened_at", &Matcher::shortened_at)
      .def("captures", captures_of)
      .def("backed_off", &Matcher::backed_off);
  bind_scheduling(type);
  bind_step<fill_mask_step>(type, "fill_mask", "fill_mask($self, mask, /)\n--\n\n");
  bind_step<accept_step>(type, "accept", "accept($self, token, /)\n--\n\n");
}

}  // namespace guideway::python

#include <exception>

#include "bindings.h"

namespace guideway::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object int_or_none(std::size_t position) {
  return position == 0 ? nb::none() : nb::cast(position);
}

void translate_error(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    set_python_error(error);
  }
}

}  // namespace

nb::object to_exception(const Error& error) {
  const Location& location = error.location();
  const nb::object type = nb::module_::import_("guideway._error").attr("Error");
  const nb::object pointer = location.pointer ? nb::object(to_str(*location.pointer)) : nb::none();
  return type(to_str(error.what()), to_string(error.code()), to_str(error.message()), pointer,
              int_or_none(location.line), int_or_none(location.column));
}

void set_python_error(const Error& error) noexcept {
  try {
    const nb::object instance = to_exception(error);
    PyErr_SetObject(instance.type().ptr(), instance.ptr());
  } catch (nb::python_error& failure) {
    failure.restore();
  } catch (...) {
    PyErr_NoMemory();
  }
}

Text::Text(nb::handle object) : owner_(nb::borrow(object)) {
  if (nb::isinstance<nb::str>(object)) {
    Py_ssize_t size = 0;
    if (const char* data = PyUnicode_AsUTF8AndSize(object.ptr(), &size)) {
      view_ = {data, static_cast<std::size_t>(size)};
      return;
    }
    // Pass a lone surrogate on, so that the library can say where it is.
    PyErr_Clear();
    owner_ = object.attr("encode")("utf-8", "surrogatepass");
  }
  if (!nb::isinstance<nb::bytes>(owner_)) {
    nb::raise_type_error("expected str or bytes, not %s", nb::inst_name(object).c_str());
  }
  const auto bytes = nb::borrow<nb::bytes>(owner_);
  view_ = {bytes.c_str(), bytes.size()};
}

nb::str to_str(std::string_view text) {
  return nb::borrow<nb::str>(checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace")));
}

}  // namespace guideway::python

NB_MODULE(_core, module) {
  // Engines keep objects alive past the end of the interpreter, and that is no cause to print.
  nanobind::set_leak_warnings(false);
  namespace python = guideway::python;
  nanobind::register_exception_translator(python::translate_error);
  python::bind_vocabulary(module);
  python::bind_compiler(module);
  python::bind_agents(module);
  python::bind_matcher(module);
  python::bind_batch(module);
  python::bind_logits(module);
}

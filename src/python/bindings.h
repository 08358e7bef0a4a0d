#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string_view>

#include "guideway/guideway.h"

// The Python package. Its documentation and types are in guideway/_core.pyi.
namespace guideway::python {

namespace nb = nanobind;

void bind_vocabulary(nb::module_& module);
void bind_compiler(nb::module_& module);
void bind_agents(nb::module_& module);  // Adds to the Compiler class.
void bind_matcher(nb::module_& module);
void bind_scheduling(nb::class_<Matcher>& type);
void bind_batch(nb::module_& module);
void bind_logits(nb::module_& module);

nb::object to_exception(const Error& error);
// Makes guideway.Error the pending Python exception.
void set_python_error(const Error& error) noexcept;

// The bytes of a bytes object, or the UTF-8 of a str. Any other object raises TypeError.
class Text {
 public:
  explicit Text(nb::handle object);

  // It can be read without the GIL.
  std::string_view view() const { return view_; }

 private:
  nb::object owner_;
  std::string_view view_;
};

// A str, with escapes for any bytes that are not UTF-8.
nb::str to_str(std::string_view text);

template <typename Function>
auto without_gil(const Function& function) {
  const nb::gil_scoped_release released;
  return function();
}

template <Constraint (Compiler::*Method)(std::string_view) const>
Constraint compile_text(const Compiler& compiler, nb::handle source) {
  const Text text(source);
  return without_gil([&] { return (compiler.*Method)(text.view()); });
}

}  // namespace guideway::python

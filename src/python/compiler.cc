#include "bindings.h"
#include "options.h"

namespace guideway::python {
namespace {

Constraint compile_json_schema(const Compiler& compiler, nb::handle schema,
                               const nb::kwargs& keywords) {
  const JsonSchemaOptions options = schema_options(keywords);
  const Text text = schema_text(schema);
  return without_gil([&] { return compiler.json_schema(text.view(), options); });
}

Constraint compile_json(const Compiler& compiler, bool object_only, const std::string& whitespace,
                        std::size_t max_whitespace, std::size_t indent) {
  const JsonOptions options = {{named_whitespace(whitespace), max_whitespace, indent}, object_only};
  return without_gil([&] { return compiler.json(options); });
}

Constraint compile_choice(const Compiler& compiler, const std::vector<nb::object>& choices) {
  const std::vector<std::string> texts = texts_of(choices);
  return without_gil([&] { return compiler.choice(texts); });
}

Constraint compile_substring(const Compiler& compiler, nb::handle source, const std::string& unit) {
  const SubstringOptions options = {named_option<SubstringUnit>(
      "unit", unit, {{"character", SubstringUnit::character}, {"word", SubstringUnit::word}})};
  const Text text(source);
  return without_gil([&] { return compiler.substring(text.view(), options); });
}

Constraint ban_words(const Compiler& compiler, const std::vector<nb::object>& banned,
                     const std::optional<Constraint>& within, bool ignore_case, bool whole_words) {
  const std::vector<std::string> words = texts_of(banned);
  return without_gil([&] {
    return compiler.ban_words(words, within ? *within : compiler.free_text(),
                              {ignore_case, whole_words});
  });
}

void construct_compiler(Compiler* place, const Vocabulary& vocabulary, std::size_t source_bytes,
                        std::size_t nesting, std::size_t compile_work, std::size_t step_work,
                        std::size_t cache_bytes, std::size_t cached_constraints,
                        std::size_t cached_constraint_bytes, std::size_t constraint_bytes) {
  const Limits limits = {source_bytes,
                         nesting,
                         compile_work,
                         step_work,
                         cache_bytes,
                         cached_constraints,
                         cached_constraint_bytes,
                         constraint_bytes};
  without_gil([&] { new (place) Compiler(vocabulary, limits); });
}

void bind_constraint(nb::module_& module) {
  nb::class_<Unenforced>(module, "Unenforced")
      .def_prop_ro("pointer", [](const Unenforced& self) { return to_str(self.pointer); })
      .def_prop_ro("reason", [](const Unenforced& self) { return to_str(self.reason); })
      .def("__repr__", [](const Unenforced& self) {
        return nb::str("Unenforced(pointer={!r}, reason={!r})")
            .format(to_str(self.pointer), to_str(self.reason));
      });
  nb::class_<Constraint>(module, "Constraint")
      .def_prop_ro("vocabulary", &Constraint::vocabulary, nb::rv_policy::copy)
      .def_prop_ro("unenforced", &Constraint::unenforced, nb::rv_policy::copy)
      .def(
          "precompute",
          [](const Constraint& self, std::size_t limit,
             const std::optional<Cancellation>& cancellation) {
            return self.precompute(limit, cancellation.value_or(Cancellation()));
          },
          nb::arg("limit") = Constraint::kPrecomputeLimit, nb::kw_only(),
          nb::arg("cancellation") = nb::none(), nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace

void bind_compiler(nb::module_& module) {
  bind_constraint(module);
  module.def(
      "is_gbnf", [](nb::handle text) { return is_gbnf(Text(text).view()); }, nb::arg("grammar"));
  nb::class_<Cancellation>(module, "Cancellation")
      .def(nb::init<>())
      .def("cancel", &Cancellation::cancel)
      .def("is_cancelled", &Cancellation::is_cancelled);
  const Limits limits;
  const JsonSchemaOptions options;
  const auto whitespace = nb::arg("whitespace") = "flexible";
  const auto max_whitespace = nb::arg("max_whitespace") = options.max_whitespace;
  const auto indent = nb::arg("indent") = options.indent;
  nb::class_<Compiler>(module, "Compiler")
      .def("__init__", construct_compiler, nb::arg("vocabulary"), nb::kw_only(),
           nb::arg("source_bytes") = limits.source_bytes, nb::arg("nesting") = limits.nesting,
           nb::arg("compile_work") = limits.compile_work, nb::arg("step_work") = limits.step_work,
           nb::arg("cache_bytes") = limits.cache_bytes,
           nb::arg("cached_constraints") = limits.cached_constraints,
           nb::arg("cached_constraint_bytes") = limits.cached_constraint_bytes,
           nb::arg("constraint_bytes") = limits.constraint_bytes)
      .def("with_cancellation", &Compiler::with_cancellation, nb::arg("cancellation"))
      .def_prop_ro("vocabulary", &Compiler::vocabulary, nb::rv_policy::copy)
      .def("json_schema", compile_json_schema, nb::arg("schema"), nb::arg("options"))
      .def("json", compile_json, nb::kw_only(), nb::arg("object_only") = false, whitespace,
           max_whitespace, indent)
      .def("regex", compile_text<&Compiler::regex>, nb::arg("pattern"))
      .def("ebnf", compile_text<&Compiler::ebnf>, nb::arg("grammar"))
      .def("lark", compile_text<&Compiler::lark>, nb::arg("grammar"))
      .def("choice", compile_choice, nb::arg("texts"))
      .def("substring", compile_substring, nb::arg("source"), nb::kw_only(),
           nb::arg("unit") = "character")
      .def("ban_words", ban_words, nb::arg("words"), nb::arg("within") = nb::none(), nb::kw_only(),
           nb::arg("ignore_case") = false, nb::arg("whole_words") = false);
}

}  // namespace guideway::python

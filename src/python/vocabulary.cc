#include <algorithm>
#include <utility>

#include "bindings.h"

namespace guideway::python {
namespace {

// Binds a factory whose keywords are the fields of VocabularyOptions.
template <typename Source>
void bind_factory(nb::class_<Vocabulary>& type, const char* name, const char* source_name,
                  Vocabulary (*make)(Source, const VocabularyOptions&)) {
  type.def_static(
      name,
      [make](Source source, std::optional<std::vector<TokenId>> eos_token_ids,
             std::vector<TokenId> control_token_ids, std::vector<TokenId> added_token_ids,
             std::optional<std::size_t> size, std::optional<bool> strips_leading_space) {
        return make(source, {std::move(eos_token_ids), std::move(control_token_ids), size,
                             strips_leading_space, std::move(added_token_ids)});
      },
      nb::arg(source_name), nb::kw_only(), nb::arg("eos_token_ids") = nb::none(),
      nb::arg("control_token_ids") = nb::tuple(), nb::arg("added_token_ids") = nb::tuple(),
      nb::arg("size") = nb::none(), nb::arg("strips_leading_space") = nb::none());
}

// Stops at the first token that is not bytes. The views last while no Python code runs.
std::vector<std::string_view> view_bytes(const nb::list& tokens) {
  std::vector<std::string_view> views;
  views.reserve(tokens.size());
  for (const nb::handle token : tokens) {
    if (!PyBytes_Check(token.ptr())) break;
    views.emplace_back(PyBytes_AS_STRING(token.ptr()), PyBytes_GET_SIZE(token.ptr()));
  }
  return views;
}

// It keeps the GIL: to hold on to every token would take as long as the rest.
Vocabulary vocabulary_from_tokens(const nb::sequence& source, const VocabularyOptions& options) {
  if (nb::isinstance<nb::str>(source))
    nb::raise_type_error("expected a sequence of tokens, not str");
  if (PyList_CheckExact(source.ptr())) {
    const auto tokens = nb::borrow<nb::list>(source);
    const std::vector<std::string_view> views = view_bytes(tokens);
    if (views.size() == tokens.size()) return Vocabulary::from_tokens(views, options);
  }
  std::vector<Text> texts;
  for (const nb::handle token : source) texts.emplace_back(token);
  std::vector<std::string_view> views(texts.size());
  std::ranges::transform(texts, views.begin(), &Text::view);
  return Vocabulary::from_tokens(views, options);
}

Vocabulary vocabulary_from_file(const std::filesystem::path& path,
                                const VocabularyOptions& options) {
  return without_gil([&] { return Vocabulary::from_file(path, options); });
}

Vocabulary vocabulary_from_json(nb::handle source, const VocabularyOptions& options) {
  const Text text(source);
  return without_gil([&] { return Vocabulary::from_json(text.view(), options); });
}

}  // namespace

void bind_vocabulary(nb::module_& module) {
  nb::class_<Vocabulary> type(module, "Vocabulary");
  bind_factory(type, "from_tokens", "tokens", vocabulary_from_tokens);
  bind_factory(type, "from_file", "path", vocabulary_from_file);
  bind_factory(type, "from_json", "text", vocabulary_from_json);
  type.def_prop_ro("size", &Vocabulary::size)
      .def_prop_ro("mask_words", &Vocabulary::mask_words)
      .def_prop_ro("eos_token_ids", &Vocabulary::eos_token_ids)
      .def_prop_ro("strips_leading_space", &Vocabulary::strips_leading_space)
      .def("is_control", &Vocabulary::is_control, nb::arg("token"))
      .def(
          "token_bytes",
          [](const Vocabulary& self, TokenId token) {
            const std::string_view bytes = self.token_bytes(token);
            return nb::bytes(bytes.data(), bytes.size());
          },
          nb::arg("token"))
      .def(
          "token_name",
          [](const Vocabulary& self, TokenId token) { return to_str(self.token_name(token)); },
          nb::arg("token"))
      .def(
          "find_token",
          [](const Vocabulary& self, nb::handle name) {
            return self.find_token(Text(name).view());
          },
          nb::arg("name"));
}

}  // namespace guideway::python

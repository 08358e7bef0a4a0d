#include "options.h"

namespace guideway::python {

Whitespace named_whitespace(const std::string& name) {
  return named_option<Whitespace>("whitespace", name,
                                  {{"flexible", Whitespace::flexible},
                                   {"compact", Whitespace::compact},
                                   {"spaced", Whitespace::spaced},
                                   {"indented", Whitespace::indented}});
}

void set_schema_option(JsonSchemaOptions& options, const std::string& name, nb::handle value) {
  if (name == "key_order") {
    options.key_order = named_option<KeyOrder>(name, argument<std::string>(name, value),
                                               {{"declared", KeyOrder::declared},
                                                {"any", KeyOrder::any},
                                                {"required", KeyOrder::required}});
  } else if (name == "assert_formats") {
    options.assert_formats = argument<bool>(name, value);
  } else if (name == "close_objects") {
    options.close_objects = argument<bool>(name, value);
  } else if (name == "lenient") {
    options.lenient = argument<bool>(name, value);
  } else if (name == "whitespace") {
    options.whitespace = named_whitespace(argument<std::string>(name, value));
  } else if (name == "max_whitespace") {
    options.max_whitespace = argument<std::size_t>(name, value);
  } else if (name == "indent") {
    options.indent = argument<std::size_t>(name, value);
  } else if (name != "documents") {
    nb::raise_type_error("unexpected keyword argument '%s'", name.c_str());
  } else if (!value.is_none()) {
    for (const auto& [uri, document] : argument<std::map<std::string, nb::object>>(name, value)) {
      options.documents.emplace(uri, schema_text(document).view());
    }
  }
}

JsonSchemaOptions schema_options(const nb::kwargs& keywords) {
  JsonSchemaOptions options;
  for (const auto [name, value] : keywords) {
    set_schema_option(options, std::string(Text(name).view()), value);
  }
  return options;
}

bool is_text(nb::handle object) {
  return nb::isinstance<nb::str>(object) || nb::isinstance<nb::bytes>(object);
}

Text schema_text(nb::handle schema) {
  if (is_text(schema)) return Text(schema);
  return Text(nb::module_::import_("guideway._schema").attr("to_text")(schema));
}

std::vector<std::string> texts_of(const std::vector<nb::object>& objects) {
  std::vector<std::string> texts;
  texts.reserve(objects.size());
  for (const nb::object& object : objects) texts.emplace_back(Text(object).view());
  return texts;
}

}  // namespace guideway::python

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.h"

// Python's arguments, as the library's options.
namespace guideway::python {

template <typename Enum>
Enum named_option(std::string_view option, const std::string& given,
                  std::initializer_list<std::pair<std::string_view, Enum>> choices) {
  for (const auto& [name, value] : choices) {
    if (name == given) return value;
  }
  std::string message = std::string(option) + " must be one of";
  for (const auto& choice : choices) message.append(" '").append(choice.first).append("',");
  const std::string shown = nb::repr(to_str(given)).c_str();
  throw Error(ErrorCode::invalid_argument, message + " not " + shown);
}

// Raises TypeError unless the value can be a T.
template <typename T>
T argument(const std::string& name, nb::handle value) {
  T result{};
  if (nb::try_cast(value, result)) return result;
  nb::raise_type_error("%s cannot be %s", name.c_str(), nb::repr(value).c_str());
}

Whitespace named_whitespace(const std::string& name);

// Raises TypeError if there is no such option.
void set_schema_option(JsonSchemaOptions& options, const std::string& name, nb::handle value);
JsonSchemaOptions schema_options(const nb::kwargs& keywords);

bool is_text(nb::handle object);

// The JSON text of a schema in any of the forms that Python callers hold one in.
Text schema_text(nb::handle schema);

std::vector<std::string> texts_of(const std::vector<nb::object>& objects);

}  // namespace guideway::python

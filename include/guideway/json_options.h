#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace guideway {

enum class KeyOrder {
  declared,  // As the schema lists them; other keys come last.
  any,
  // Required keys as the schema lists them, and optional ones anywhere. Keys that it does not name
  // come after the required ones.
  required,
};

enum class Whitespace {
  flexible,  // Up to max_whitespace characters in each gap, and none outside the value.
  compact,   // {"a":[1,2]}
  spaced,    // {"a": [1, 2]}
  indented,  // One member a line, `indent` spaces a level, as json.dumps(indent=n) writes it.
};

// How JSON output is laid out.
struct JsonLayout {
  Whitespace whitespace = Whitespace::flexible;
  std::size_t max_whitespace = 64;
  std::size_t indent = 2;
};

struct JsonOptions : JsonLayout {
  // Allow only an object at the top.
  bool object_only = false;
};

struct JsonSchemaOptions : JsonLayout {
  KeyOrder key_order = KeyOrder::required;
  // Enforce the formats that Guideway knows. When false, every format is an annotation.
  bool assert_formats = true;
  // Generate no undeclared key in an object that declares some and is silent on the others, unless
  // it would then have no value.
  bool close_objects = true;
  // Compile a schema that would be refused as unsupported. Constraint::unenforced() then lists
  // what the output may violate.
  bool lenient = false;
  // The JSON text of other documents that references may name, by URI. Nothing is ever fetched.
  std::map<std::string, std::string> documents;
};

}  // namespace guideway

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/agent/field.h"
#include "frontend/schema/schema.h"
#include "frontend/style/style.h"
#include "guideway/json_options.h"

// The other frontends, as parts of an expression.
namespace guideway::agent {

using TextFrontend = grammar::RuleState* (*)(std::string_view, grammar::Workspace&);

// A string that holds a regex or a grammar.
composition::Part text_source(const Field& source, TextFrontend frontend);

// How the values of a schema are written. With neither style, that is as JSON.
struct Notation {
  JsonSchemaOptions options;
  bool objects_only = false;
  // For the members of the schema's objects, with no brackets, if it has any objects.
  std::shared_ptr<const style::Style> parameters = {};
  std::shared_ptr<const style::Style> value = {};  // Otherwise, for a whole value.
  bool may_start_with_space = false;               // Of the parameters.
  bool notes_sets = false;  // A set that the style cannot keep distinct is a note, and no error.
  std::vector<std::string> excludes = {};  // What no key and no string may hold.
  // Whatever cannot be read, written or satisfied is left free and listed.
  bool is_loose = false;
};

composition::Part schema_source(const Field& schema, std::shared_ptr<const Notation> notation);

// The values that such a part allows. Its faults and notes have pointers into the document.
schema::Root read_values(const json::Value& document, const Notation& notation,
                         grammar::Workspace& workspace);

}  // namespace guideway::agent

#pragma once

// Turns what clients send into standard JSON Schema, wherever it has one meaning: "int" for
// "integer", null for a keyword that is absent, "2" for 2, and [] for {}.
//
// The pass runs on each subschema before any of its keywords is read. It does not walk the document
// by itself, because a reference can make a schema of any value, and only the reader follows
// references. So it never meets the name of a property, or data such as that of `const`.
//
// The document is neither changed nor copied. A loose value gets a *stand-in*, which Diagnostics
// traces back to it. A value that has no reading is left for the reader to refuse.

#include <optional>
#include <span>

#include "frontend/schema/reader/diagnostics.h"
#include "frontend/schema/reader/keywords.h"
#include "grammar/workspace.h"

namespace guideway::schema::reader {

class LooseSpellings {
 public:
  // Stand-ins lie in the workspace's arena, since predicates may point to them.
  LooseSpellings(grammar::Workspace& workspace, Diagnostics& diagnostics)
      : workspace_(workspace), diagnostics_(diagnostics) {}

  // Throws if the root is part of a request that holds a schema, and so would allow any value.
  void refuse_wrapper(const json::Value& root) const;

  // Afterwards `nullable` is present only if it is true, and each exclusive bound is no boolean.
  void standardize(Keywords& keywords);

 private:
  // Null if the value means that the keyword is absent.
  const json::Value* standard_value(Keyword keyword, const json::Value& value,
                                    const Keywords& keywords);
  void standardize_type(Keywords& keywords);
  void refuse_null_types(const json::Value& schemas) const;
  const json::Value* stand_in(const json::Value& standard, const json::Value& written);

  grammar::Workspace& workspace_;
  Diagnostics& diagnostics_;
};

// These are for values that may also stand inside a keyword's list or map.

// A boolean, quoted or not.
std::optional<bool> loose_boolean(const json::Value& value);
// A schema that is no object: a boolean, or [] for {}.
std::optional<bool> loose_boolean_schema(const json::Value& value);
// The items of a list. A lone item is a list of one, and {} or null an empty one.
std::span<const json::Value> loose_list(const json::Value& value);

}  // namespace guideway::schema::reader

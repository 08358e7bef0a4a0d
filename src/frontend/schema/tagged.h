#pragma once

#include <span>
#include <string>
#include <string_view>

#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

// Objects whose members are written between tags: a bare key, and then a string as it is or any
// other value as JSON.
namespace guideway::schema {

struct MemberTags {
  std::string before_key;
  std::string after_key;
  std::string after_value;  // Any white space at its end is optional.

  std::string_view shortest_end() const;  // after_value, less that white space.
  std::string_view closing_tag() const;   // Less that at its start too.

  // Whether keys and values can be told from the tags. All else here requires it.
  bool are_distinctive() const;
};

// The objects that are valid under a schema. `strings` are those that can be written bare. Throws
// unsupported, with a pointer, if the schema names a key or a string that cannot be written.
grammar::RuleState* compile_tagged(const json::Value& document, const JsonSchemaOptions& options,
                                   const MemberTags& tags, const regular::Expr* strings,
                                   grammar::Workspace& workspace);

struct TaggedMember {
  std::string_view key;
  std::string_view text;
  const json::Value* json = nullptr;  // What the text is as JSON, if it is any.
};

// The members as a JSON object. Text that is JSON for something other than a string is read as
// that, unless the schema allows only the string.
std::string tagged_to_json(const json::Value& document, const JsonSchemaOptions& options,
                           std::span<const TaggedMember> members, grammar::Workspace& workspace);

}  // namespace guideway::schema

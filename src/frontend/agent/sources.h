#pragma once

#include <memory>
#include <string_view>

#include "frontend/agent/field.h"
#include "frontend/schema/tagged.h"
#include "guideway/json_options.h"

// The other frontends, as parts of an expression.
namespace guideway::agent {

using SchemaOptions = std::shared_ptr<const JsonSchemaOptions>;
using TextFrontend = grammar::RuleState* (*)(std::string_view, grammar::Workspace&);

// How Qwen3-Coder writes an argument.
inline constexpr std::string_view kQwenParameter = "<parameter=${key}>\n${value}\n</parameter>\n";

// The pattern is not copied, so it must be a constant.
composition::Part constant_regex(std::string_view pattern);

// A string that holds a regex or a grammar.
composition::Part text_source(const Field& source, TextFrontend frontend);

// Any value of a schema, or only its objects, as JSON.
composition::Part json_value(const Field& schema, SchemaOptions options);
composition::Part json_object(const Field& schema, SchemaOptions options);

// The tags of a template with ${key} and ${value}.
schema::MemberTags member_tags(std::string_view source);

// The objects of a schema, as tagged members.
composition::Part tagged_object(const Field& schema, SchemaOptions options,
                                const schema::MemberTags& tags);

}  // namespace guideway::agent

#include "frontend/agent/sources.h"

#include <array>
#include <utility>

#include "frontend/agent/template.h"
#include "frontend/compose/free_text.h"
#include "frontend/regex/regex.h"
#include "frontend/schema/schema.h"

namespace guideway::agent {

using composition::embed;
using composition::FreeTextLanguage;
using composition::Part;
using grammar::Workspace;

Part constant_regex(std::string_view pattern) {
  return embed([pattern](Workspace& workspace) { return regex::compile(pattern, workspace); });
}

Part text_source(const Field& source, TextFrontend frontend) {
  if (!source.is(json::Kind::string)) source.fail(ErrorCode::syntax, "expected a string");
  return source.compiled([frontend](const json::Value& value, Workspace& workspace) {
    return frontend(value.text(), workspace);
  });
}

Part json_value(const Field& schema, SchemaOptions options) {
  return schema.compiled(
      [options = std::move(options)](const json::Value& value, Workspace& workspace) {
        return schema::compile(value, *options, workspace);
      });
}

Part json_object(const Field& schema, SchemaOptions options) {
  return schema.compiled(
      [options = std::move(options)](const json::Value& value, Workspace& workspace) {
        return schema::compile_object(value, *options, workspace);
      });
}

schema::MemberTags member_tags(std::string_view source) {
  const Template parameter(source, "parameter",
                           {{Template::Placeholder::key}, {Template::Placeholder::value}}, {});
  schema::MemberTags tags{fixed_prefix(parameter.between(0)), fixed_prefix(parameter.between(1)),
                          fixed_prefix(parameter.between(2))};
  if (!tags.are_distinctive()) {
    parameter.fail("needs ASCII tags with no backslash around ${key} and after ${value}");
  }
  return tags;
}

Part tagged_object(const Field& schema, SchemaOptions options, const schema::MemberTags& tags) {
  return schema.compiled(
      [options = std::move(options), tags](const json::Value& value, Workspace& workspace) {
        const FreeTextLanguage strings(workspace.expressions, {tags.closing_tag()});
        return schema::compile_tagged(value, *options, tags,
                                      strings.before(std::array{tags.shortest_end()}), workspace);
      });
}

}  // namespace guideway::agent

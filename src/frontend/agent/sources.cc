#include "frontend/agent/sources.h"

#include <array>
#include <utility>

#include "frontend/agent/free_text.h"
#include "frontend/agent/template.h"
#include "frontend/regex/compile.h"
#include "frontend/schema/schema.h"

namespace guideway::agent {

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
  const Template parameter(source, "parameter", {{Template::Slot::key}, {Template::Slot::value}},
                           {});
  schema::MemberTags tags{lead_of(parameter.between(0)), lead_of(parameter.between(1)),
                          lead_of(parameter.between(2))};
  if (!tags.are_distinctive()) {
    parameter.fail("needs ASCII tags with no backslash around ${key} and after ${value}");
  }
  return tags;
}

Part tagged_object(const Field& schema, SchemaOptions options, const schema::MemberTags& tags) {
  return schema.compiled(
      [options = std::move(options), tags](const json::Value& value, Workspace& workspace) {
        const Unmarked strings(workspace.expressions, {tags.closing_tag()});
        return schema::compile_tagged(value, *options, tags,
                                      strings.before(std::array{tags.shortest_end()}), workspace);
      });
}

}  // namespace guideway::agent

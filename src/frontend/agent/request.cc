#include "frontend/agent/request.h"

#include <utility>

#include "frontend/agent/sources.h"
#include "frontend/agent/structural_tag.h"
#include "frontend/choice/choice.h"
#include "frontend/ebnf/ebnf.h"
#include "frontend/lark/lark.h"
#include "frontend/regex/regex.h"
#include "support/text.h"

namespace guideway::agent {

using composition::open_text;
using composition::Part;

namespace {

Part schema_part(const Field& schema, const JsonSchemaOptions& options) {
  return schema_source(schema, std::make_shared<Notation>(Notation{options}));
}

Part any_object(const JsonSchemaOptions& options) {
  return schema_part(Field::parse(R"({"type":"object"})", {}), options);
}

Part choice_part(const Field& list) {
  std::vector<std::string> texts;
  for (const Field& item : list.items()) texts.push_back(item.text());
  return list.compiled(
      [texts = std::move(texts)](const json::Value&, grammar::Workspace& workspace) {
        return guideway::choice::compile(texts, workspace);
      });
}

Part response_format(const Field& root, const JsonSchemaOptions& options,
                     const Vocabulary& vocabulary) {
  const std::string type = root.at("type").text();
  if (type == "structural_tag") return read_structural_tag(root, options, vocabulary);
  if (type == "json_schema") {
    // Chat Completions wraps what Responses writes in place.
    const std::optional<Field> wrapped = root.find("json_schema");
    if (wrapped) root.allow_only({"type", "json_schema"});
    const Field body = wrapped.value_or(root);
    body.allow_only({"type", "name", "description", "schema", "strict"});
    // OpenAI lets the wrapped form go without a schema, though not without a name.
    const bool is_free = wrapped && body.find("name") && !body.find("schema");
    return is_free ? any_object(options) : schema_part(body.at("schema"), options);
  }
  if (type != "text" && type != "json_object") {
    root.at("type").fail(ErrorCode::unsupported,
                         "the response format " + quote(type) + " is not supported");
  }
  if (type == "json_object" && root.find("schema")) {
    root.allow_only({"type", "schema"});
    return schema_part(root.at("schema"), options);
  }
  root.allow_only({"type"});
  return type == "text" ? open_text() : any_object(options);
}

// The one member that says what the output is.
std::string_view constraint_key(const Field& root) {
  std::string_view found;
  for (const std::string_view key :
       {"json", "json_object", "regex", "choice", "grammar", "structural_tag"}) {
    if (key == "json_object" ? !root.flag(key) : !root.find(key)) continue;
    if (!found.empty()) {
      root.at(key).fail(ErrorCode::syntax,
                        "the request has both " + quote(found) + " and " + quote(key));
    }
    found = key;
  }
  if (found.empty()) {
    root.fail(ErrorCode::syntax,
              "the request needs one of type, json, json_object, regex, choice, grammar and "
              "structural_tag");
  }
  return found;
}

}  // namespace

Part read_request(const Field& root, JsonSchemaOptions options, const Vocabulary& vocabulary,
                  const Limits& limits) {
  if (root.find("type")) return response_format(root, options, vocabulary);
  root.allow_only({"json", "json_object", "regex", "choice", "grammar", "structural_tag",
                   "disable_any_whitespace", "disable_additional_properties", "disable_fallback",
                   "_backend", "_backend_was_auto"});
  if (root.flag("disable_any_whitespace")) options.whitespace = Whitespace::spaced;
  options.close_objects |= root.flag("disable_additional_properties");
  const std::string_view key = constraint_key(root);
  const Field source = root.at(key);
  if (key == "json_object") return any_object(options);
  if (key == "regex") return text_source(source, regex::compile);
  if (key == "choice") return choice_part(source);
  if (key == "grammar") {
    return text_source(source, ebnf::is_gbnf(source.text()) ? ebnf::compile : lark::compile);
  }
  const Field document = source.is(json::Kind::string) ? source.unquoted(limits) : source;
  return key == "json" ? schema_part(document, options)
                       : read_structural_tag(document, options, vocabulary);
}

}  // namespace guideway::agent

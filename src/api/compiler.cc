#include "guideway/compiler.h"

#include <utility>

#include "api/compiler_impl.h"
#include "frontend/choice/choice.h"
#include "frontend/ebnf/ebnf.h"
#include "frontend/lark/lark.h"
#include "frontend/regex/regex.h"
#include "frontend/schema/schema.h"
#include "frontend/substring/substring.h"

namespace guideway {
namespace {

using grammar::Workspace;

// `frontend` is called with the source and a Workspace. `kind` must tell it from every other.
template <typename Frontend>
Constraint compile_text(Compiler::Impl& compiler, RequestKey kind, std::string_view source,
                        Frontend frontend) {
  compiler.check_source_size(source.size());
  kind.add(source);
  return compiler.cached(std::move(kind), [&] {
    return compiler.compile([source = std::string(source), frontend = std::move(frontend)](
                                Workspace& workspace) { return frontend(source, workspace); });
  });
}

}  // namespace

Compiler::Compiler(Vocabulary vocabulary, const Limits& limits)
    : impl_(std::make_shared<Impl>(CompilerCore::create(std::move(vocabulary), limits))) {}

Compiler Compiler::with_cancellation(const Cancellation& cancellation) const {
  Compiler copy = *this;
  copy.impl_ = std::make_shared<Impl>(impl_->core(), cancellation.flag_);
  return copy;
}

Constraint Compiler::json_schema(std::string_view schema, const JsonSchemaOptions& options) const {
  for (const auto& [uri, document] : options.documents) impl_->check_source_size(document.size());
  return compile_text(*impl_, RequestKey("json_schema", options), schema,
                      [options](std::string_view text, Workspace& workspace) {
                        return schema::compile(text, options, workspace);
                      });
}

Constraint Compiler::json(const JsonOptions& options) const {
  JsonSchemaOptions schema_options;
  static_cast<JsonLayout&>(schema_options) = static_cast<const JsonLayout&>(options);
  return json_schema(options.object_only ? R"({"type":"object"})" : "{}", schema_options);
}

Constraint Compiler::regex(std::string_view pattern) const {
  return compile_text(*impl_, RequestKey("regex"), pattern, regex::compile);
}

Constraint Compiler::ebnf(std::string_view grammar) const {
  return compile_text(*impl_, RequestKey("ebnf"), grammar, ebnf::compile);
}

bool is_gbnf(std::string_view grammar) { return ebnf::is_gbnf(grammar); }

Constraint Compiler::lark(std::string_view grammar) const {
  return compile_text(*impl_, RequestKey("lark"), grammar, lark::compile);
}

Constraint Compiler::choice(const std::vector<std::string>& texts) const {
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += text.size();
  impl_->check_source_size(bytes);
  return impl_->cached(RequestKey("choice", texts), [&] {
    return impl_->compile(
        [texts](Workspace& workspace) { return choice::compile(texts, workspace); });
  });
}

Constraint Compiler::substring(std::string_view source, const SubstringOptions& options) const {
  return compile_text(*impl_, RequestKey("substring", options.unit), source,
                      [options](std::string_view text, Workspace& workspace) {
                        return substring::compile(text, options, workspace);
                      });
}

const Vocabulary& Compiler::vocabulary() const { return impl_->vocabulary(); }

}  // namespace guideway

#include "api/composition.h"
#include "frontend/agent/request.h"
#include "frontend/agent/structural_tag.h"
#include "frontend/agent/tools.h"
#include "frontend/agent/turn_reader.h"
#include "frontend/compose/markers.h"
#include "support/work.h"

namespace guideway {
namespace {

void check_documents(const Compiler::Impl& compiler, const JsonSchemaOptions& options) {
  for (const auto& [uri, document] : options.documents) compiler.check_source_size(document.size());
}

}  // namespace

Constraint Compiler::reasoning(const Constraint& answer, const ReasoningOptions& options) const {
  return compose(*impl_,
                 RequestKey("reasoning", options.format, options.thinking, options.max_tokens),
                 {&answer, 1}, [&](const std::vector<composition::Part>& parts) {
                   return agent::after_reasoning(parts[0], options, vocabulary());
                 });
}

Constraint Compiler::tools(std::string_view tools, const ToolFormat& format,
                           const ToolOptions& options) const {
  check_documents(*impl_, options.arguments);
  return compile_expression(*impl_, RequestKey("tools", tools, format, options), [&] {
    return agent::tool_turn(tools, format, options, vocabulary(), impl_->limits());
  });
}

Reply Compiler::read_reply(std::string_view output, std::string_view tools,
                           const ToolFormat& format, const ToolOptions& options) const {
  check_documents(*impl_, options.arguments);
  const std::shared_ptr<runtime::Cache> cache = impl_->core()->cache();
  const WorkScope scope = impl_->scope();
  Arena arena;
  grammar::Workspace workspace{
      arena,        cache->expressions, cache->numbers, cache->terminals, cache->vocabulary,
      cache->limits};
  return agent::read_turn(output, tools, format, options, workspace);
}

Reply Compiler::read_reply(const std::vector<TokenId>& output, std::string_view tools,
                           const ToolFormat& format, const ToolOptions& options) const {
  const composition::Markers markers(vocabulary(), format.token_ids);
  std::string text;
  for (const TokenId token : output) text += markers.spelling(token);
  if (vocabulary().strips_leading_space() && text.starts_with(' ')) text.erase(0, 1);
  return read_reply(text, tools, format, options);
}

Constraint Compiler::structural_tag(std::string_view tag, const JsonSchemaOptions& options) const {
  check_documents(*impl_, options);
  return compile_expression(*impl_, RequestKey("structural_tag", tag, options), [&] {
    return agent::read_structural_tag(agent::Field::parse(tag, impl_->limits()), options,
                                      vocabulary());
  });
}

Constraint Compiler::request(std::string_view request, const JsonSchemaOptions& options) const {
  check_documents(*impl_, options);
  return compile_expression(*impl_, RequestKey("request", request, options), [&] {
    return agent::read_request(agent::Field::parse(request, impl_->limits()), options, vocabulary(),
                               impl_->limits());
  });
}

}  // namespace guideway

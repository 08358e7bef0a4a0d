#include "api/composition.h"
#include "frontend/agent/request.h"
#include "frontend/agent/structural_tag.h"
#include "frontend/agent/tools.h"

namespace guideway {

Constraint Compiler::reasoning(const Constraint& answer, const ReasoningOptions& options) const {
  return compose(*impl_,
                 RequestKey("reasoning", options.format, options.thinking, options.max_tokens),
                 {&answer, 1}, [&](const std::vector<composition::Part>& parts) {
                   return agent::after_reasoning(parts[0], options, vocabulary());
                 });
}

Constraint Compiler::tools(std::string_view tools, const ToolFormat& format,
                           const ToolOptions& options) const {
  impl_->check_documents(options.arguments);
  return compile_expression(*impl_, RequestKey("tools", tools, format, options), [&] {
    return agent::tool_turn(tools, format, options, vocabulary(), impl_->limits());
  });
}

Constraint Compiler::structural_tag(std::string_view tag, const JsonSchemaOptions& options) const {
  impl_->check_documents(options);
  return compile_expression(*impl_, RequestKey("structural_tag", tag, options), [&] {
    return agent::read_structural_tag(agent::Field::parse(tag, impl_->limits()), options,
                                      vocabulary());
  });
}

Constraint Compiler::request(std::string_view request, const JsonSchemaOptions& options) const {
  impl_->check_documents(options);
  return compile_expression(*impl_, RequestKey("request", request, options), [&] {
    return agent::read_request(agent::Field::parse(request, impl_->limits()), options, vocabulary(),
                               impl_->limits());
  });
}

}  // namespace guideway

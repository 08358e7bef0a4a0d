#include "api/request_key.h"

#include "api/constraint_impl.h"

namespace guideway {

void RequestKey::add(const JsonSchemaOptions& options) {
  add(options.whitespace);
  add(options.max_whitespace);
  add(options.indent);
  add(options.key_order);
  add(options.assert_formats);
  add(options.close_objects);
  add(options.lenient);
  add(options.documents.size());
  for (const auto& [uri, document] : options.documents) {
    add(uri);
    add(document);
  }
}

void RequestKey::add(const ToolFormat& format) {
  for (const auto* texts : {&format.triggers, &format.calls, &format.stops}) add(*texts);
  for (const std::string* text :
       {&format.begin, &format.separator, &format.end, &format.parameter, &format.answer,
        &format.preamble, &format.reasoning, &format.function_prefix}) {
    add(*text);
  }
  for (const bool flag : {format.parallel, format.text_after_calls, format.repeats_reasoning})
    add(flag);
  add(format.values.size());
  for (const auto& [name, templates] : format.values) {
    add(name);
    add(templates);
  }
  add(format.token_ids.size());
  for (const auto& [name, token] : format.token_ids) {
    add(name);
    add(token);
  }
}

void RequestKey::add(const ToolOptions& options) {
  add(options.tool_choice);
  add(options.function);
  add(options.parallel);
  add(options.thinking);
  add(options.max_thinking_tokens);
  add(options.arguments);
  add(options.allowed_tools);
}

void RequestKey::add(const Constraint& constraint) {
  add(constraint.impl()->serial());
  weight_of_parts_ += constraint.impl()->weight();
}

}  // namespace guideway

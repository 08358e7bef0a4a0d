#include "frontend/agent/tool_list.h"

#include <optional>

#include "support/text.h"

namespace guideway::agent {

ToolList read_tool_list(std::string_view text, const Limits& limits) {
  ToolList tools;
  for (const Field& entry : Field::parse(text, limits).items()) {
    if (const std::optional<Field> type = entry.find("type"); type && type->text() != "function") {
      type->fail(ErrorCode::unsupported,
                 "tools of type " + quote(type->text()) + " are not supported");
    }
    const Field function = entry.find("function").value_or(entry);
    const Field name = function.at("name");
    const std::string spelled = name.nonempty_text();
    std::optional<Field> parameters = function.find("parameters");
    if (!parameters) {
      if (function.find("input_schema")) {
        function.fail(ErrorCode::unsupported, R"(a tool's schema must be in "parameters")");
      }
      parameters = Field::parse(R"({"additionalProperties":false})", {});
    }
    if (!tools.emplace(name.value().text(), Tool{name, *parameters}).second) {
      name.fail(ErrorCode::syntax, "two tools are named " + quote(spelled));
    }
  }
  return tools;
}

}  // namespace guideway::agent

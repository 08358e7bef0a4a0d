#include "frontend/agent/custom_input.h"

#include <algorithm>
#include <utility>

#include "frontend/agent/repair.h"
#include "frontend/style/in_string.h"
#include "support/format.h"

namespace guideway::agent {

using composition::literal;
using composition::Part;
using composition::sequence;
using grammar::Workspace;
using style::Placeholder;

namespace {

// The inside of the string. It is bare in `style`, or else escaped as JSON is.
Part input_text(const Tool& tool, std::shared_ptr<const style::Style> style) {
  return tool.grammar->compiled([frontend = tool.frontend, style = std::move(style)](
                                    const json::Value& source, Workspace& workspace) {
    workspace.arena.make<std::shared_ptr<const style::Style>>(style);
    const std::size_t notes = workspace.unenforced.size();
    try {
      return style::in_string(frontend(source.text(), workspace), style.get(), workspace);
    } catch (const Error& error) {
      if (!is_fault_of_source(error)) throw;
      workspace.unenforced.resize(notes);
      workspace.unenforced.push_back(
          {"", fmt::format("{}, so the input is left free", error.what())});
    }
    const terminal::DfaState* any =
        workspace.terminals.text(workspace.expressions.anything(), terminal::Encoding::utf8);
    return style::in_string(workspace.state({grammar::Edge::read(any, workspace.final_state())}),
                            style.get(), workspace);
  });
}

Part quoted_input(const Tool& tool) {
  return sequence({literal("\""), input_text(tool, nullptr), literal("\"")});
}

// A ${newline} beside a bare string must be written here, as the text may have one of its own.
Part input_value(const Tool& tool, const std::shared_ptr<const style::Style>& style) {
  const style::ValueForm& form = *std::ranges::find_if(
      style->values, [](const style::ValueForm& any) { return any.writes(json::Kind::string); });
  if (form.body() != Placeholder::text)
    return sequence({part_of(form.before()), quoted_input(tool), part_of(form.after())});
  const std::size_t leads = form.has_newline_before() ? 1 : 0;
  const std::size_t trails = form.has_newline_after() ? 1 : 0;
  return sequence({part_of(form.before().first(form.before().size() - leads)),
                   literal(std::string(leads, '\n')), input_text(tool, style),
                   literal(std::string(trails, '\n')), part_of(form.after().subspan(trails))});
}

}  // namespace

Part custom_arguments(const Tool& tool, const std::shared_ptr<const style::Style>& style,
                      const composition::Markers& markers) {
  tool.grammar->text();  // For its error, if it is no string.
  const style::MemberForm as_json("{${space}\"${key}\":${space}${value}${space}}", "input", markers,
                                  "");
  const style::MemberForm& member = style != nullptr ? style->parameter : as_json;
  const auto key = [](Placeholder) { return literal(std::string(kInputKey)); };
  return sequence({part_of(member.head(), key),
                   style != nullptr ? input_value(tool, style) : quoted_input(tool),
                   part_of(member.tail(), key)});
}

}  // namespace guideway::agent

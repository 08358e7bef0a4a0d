#include "frontend/regex/compile.h"

#include "frontend/regex/regex.h"
#include "guideway/error.h"

namespace guideway::regex {

grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace) {
  const terminal::DfaState* text = workspace.terminals.text(
      full_match(workspace.expressions, pattern), terminal::Encoding::utf8);
  if (text == nullptr) throw Error(ErrorCode::unsatisfiable, "the pattern matches no text");
  return workspace.state({grammar::Edge::read(text, workspace.final_state())});
}

}  // namespace guideway::regex

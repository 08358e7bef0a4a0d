#include "frontend/choice/choice.h"

#include <string_view>
#include <vector>

#include "guideway/error.h"
#include "support/sorted.h"
#include "support/text.h"

namespace guideway::choice {

grammar::RuleState* compile(std::span<const std::string> texts, grammar::Workspace& workspace) {
  if (texts.empty()) throw Error(ErrorCode::unsatisfiable, "there is nothing to choose from");
  std::vector<std::string_view> literals;
  literals.reserve(texts.size());
  for (const std::string& text : texts) {
    try {
      require_utf8(text);
    } catch (const Error& error) {
      Location location = error.location();
      location.pointer = "/" + std::to_string(literals.size());
      throw Error(error.code(), error.message(), location);
    }
    literals.push_back(workspace.arena.copy_text(text));
  }
  sort_distinct(literals);
  const grammar::LiteralTrie* trie = grammar::LiteralTrie::build(workspace.arena, literals);
  return workspace.state({grammar::Edge::read(trie, workspace.final_state())});
}

}  // namespace guideway::choice

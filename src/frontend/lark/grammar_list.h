#pragma once

#include <string_view>

#include "frontend/lark/syntax.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::lark {

// The grammars of one source: a Lark grammar alone, or llguidance's {"grammars": [...]}, whose
// members use one another as @name.
class GrammarList {
 public:
  GrammarList(std::string_view source, grammar::Workspace& workspace, regex::Patterns& patterns,
              Arena& scratch);

  const Syntax& first() const { return *first_; }
  // Null if none has that name.
  const Syntax* find(std::string_view name) const;

 private:
  const Syntax& read(const json::Value& member);

  grammar::Workspace& workspace_;
  regex::Patterns& patterns_;
  Arena& scratch_;
  const Syntax* first_ = nullptr;
  FlatSet<std::string_view> names_;
  MeteredVector<const Syntax*> named_;  // By the numbers of the names.
};

}  // namespace guideway::lark

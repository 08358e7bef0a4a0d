#pragma once

#include <cstddef>
#include <string_view>

#include "frontend/scanner.h"
#include "grammar/builder.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::ebnf {

// The named rules of one grammar, which may be used before they are defined. Offsets are the
// scanner's, and names must outlive the table.
class RuleTable {
 public:
  RuleTable(grammar::Builder& builder, const frontend::Scanner& scanner)
      : builder_(builder), scanner_(scanner) {}

  grammar::Node* use(std::string_view name, std::size_t offset);

  // Takes the place of any earlier definition, as in llama.cpp. Returns the rule.
  grammar::Node* define(std::string_view name, std::size_t offset, grammar::Node* body);

  // The rule of that name. Throws unless it, and every rule that was used, is defined.
  grammar::Node* start(std::string_view name);

 private:
  struct Rule {
    grammar::Node* node;
    std::size_t offset;  // Of the definition, or else of the first use.
    bool defined;
  };

  // The reference lasts until the next call.
  Rule& find_or_add(std::string_view name, std::size_t offset);

  grammar::Builder& builder_;
  const frontend::Scanner& scanner_;
  FlatSet<std::string_view> names_;  // Numbered in the order of their first mention.
  MeteredVector<Rule> rules_;        // By those numbers.
};

}  // namespace guideway::ebnf

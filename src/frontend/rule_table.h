#pragma once

#include <cstddef>
#include <string_view>

#include "frontend/scanner.h"
#include "grammar/builder.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/metered.h"

namespace guideway::frontend {

// The named rules of one grammar, which may be used before they are defined. Offsets are the
// scanner's, and names must outlive the table.
class RuleTable {
 public:
  RuleTable(grammar::Builder& builder, const Scanner& scanner)
      : builder_(builder), scanner_(scanner), by_name_(scratch_) {}

  grammar::Node* use(std::string_view name, std::size_t offset);

  // Throws if the name has a definition already.
  void define(std::string_view name, std::size_t offset, grammar::Node* body);

  // The rule of that name. Throws unless it, and every rule that was used, is defined.
  grammar::Node* start(std::string_view name);

 private:
  struct Rule {
    std::string_view name;
    grammar::Node* node;
    std::size_t offset;  // Of the definition, or else of the first use.
    bool defined;
  };

  Rule& find_or_add(std::string_view name, std::size_t offset);

  grammar::Builder& builder_;
  const Scanner& scanner_;
  Arena scratch_;
  InternTable<Rule> by_name_;
  MeteredVector<const Rule*> in_order_;
};

}  // namespace guideway::frontend

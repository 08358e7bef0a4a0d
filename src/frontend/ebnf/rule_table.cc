#include "frontend/ebnf/rule_table.h"

#include "support/text.h"
#include "support/work.h"

namespace guideway::ebnf {

RuleTable::Rule& RuleTable::find_or_add(std::string_view name, std::size_t offset) {
  spend(4);
  const auto [number, is_new] = names_.number(name);
  if (is_new) rules_.push_back({builder_.rule(), offset, false});
  return rules_[number];
}

grammar::Node* RuleTable::use(std::string_view name, std::size_t offset) {
  return find_or_add(name, offset).node;
}

grammar::Node* RuleTable::define(std::string_view name, std::size_t offset, grammar::Node* body) {
  Rule& rule = find_or_add(name, offset);
  rule.defined = true;
  rule.offset = offset;
  builder_.define(rule.node, body);
  return rule.node;
}

grammar::Node* RuleTable::start(std::string_view name) {
  for (std::uint32_t i = 0; i < rules_.size(); ++i) {
    if (!rules_[i].defined) scanner_.fail_undefined(names_[i], rules_[i].offset);
  }
  const Rule& rule = find_or_add(name, 0);
  if (!rule.defined) scanner_.fail(0, "the grammar has no rule " + quote(name) + " to start from");
  return rule.node;
}

}  // namespace guideway::ebnf

#include "frontend/rule_table.h"

#include "support/hash.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::frontend {

RuleTable::Rule& RuleTable::find_or_add(std::string_view name, std::size_t offset) {
  spend(4);
  return *by_name_.intern(
      hash_of(name), [&](const Rule& rule) { return rule.name == name; },
      [&] {
        Rule* rule = scratch_.make<Rule>(name, builder_.rule(), offset, false);
        in_order_.push_back(rule);
        return rule;
      });
}

grammar::Node* RuleTable::use(std::string_view name, std::size_t offset) {
  return find_or_add(name, offset).node;
}

void RuleTable::define(std::string_view name, std::size_t offset, grammar::Node* body) {
  Rule& rule = find_or_add(name, offset);
  if (rule.defined) scanner_.fail_redefined(name, offset, rule.offset);
  rule.defined = true;
  rule.offset = offset;
  builder_.define(rule.node, body);
}

grammar::Node* RuleTable::start(std::string_view name) {
  for (const Rule* rule : in_order_) {
    if (!rule->defined) scanner_.fail_undefined(rule->name, rule->offset);
  }
  const Rule& rule = find_or_add(name, 0);
  if (!rule.defined) scanner_.fail(0, "the grammar has no rule " + quote(name) + " to start from");
  return rule.node;
}

}  // namespace guideway::frontend

#pragma once

#include <string_view>

#include "frontend/ebnf/rule_table.h"
#include "frontend/ebnf/source.h"
#include "grammar/builder.h"

namespace guideway::ebnf {

// Reads XGrammar's macros, such as Regex(...) and TagDispatch(...), and JsonSchema(...).
class Macros {
 public:
  Macros(Source& in, grammar::Workspace& workspace, grammar::Builder& builder, RuleTable& rules)
      : in_(in), workspace_(workspace), builder_(builder), rules_(rules) {}

  // After a name and its space. Null, and reads nothing, if that is no macro or is a rule's name.
  grammar::Node* read(std::string_view name);

 private:
  template <typename Trigger>
  struct Dispatch;

  grammar::Node* read_tokens(bool negated);
  grammar::Node* read_regex();
  grammar::Node* read_json_schema();
  grammar::Node* read_substring();
  grammar::Node* read_tag_dispatch();
  grammar::Node* read_token_dispatch();

  // Calls read_item() for each item of a list in brackets.
  template <typename ReadItem>
  void read_list(ReadItem read_item);
  template <typename Trigger, typename ReadTrigger>
  Dispatch<Trigger> read_dispatch(ReadTrigger read_trigger);
  bool take_argument(std::string_view name);
  bool read_boolean();

  Source& in_;
  grammar::Workspace& workspace_;
  grammar::Builder& builder_;
  RuleTable& rules_;
};

}  // namespace guideway::ebnf

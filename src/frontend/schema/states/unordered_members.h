#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/member_syntax.h"
#include "support/memo.h"

namespace guideway::schema {

// The quick way to close a wide object whose keys, or optional keys, may come in any order.
//
// Such an object has a state for each set of keys so far, so a search that went member by member
// would share nothing from one key to the next. Here the required members that are left form a
// balanced tree of rules. One member more or less changes only a logarithm of those, and each is
// priced apart, so the price of the whole is the sum of its members'.
class UnorderedMembers {
 public:
  // Whether the rest of the object is many members that do not depend on one another.
  static bool suits(const ObjectForm& form, const ObjectProgress& progress);

  UnorderedMembers(Context& context, ObjectForm& form, MemberSyntax& syntax, std::uint32_t depth);

  // A state for after some member. It reads the required members that are still to come, and then
  // ends the object.
  grammar::RuleState* closing(const ObjectProgress& progress);

  // For each name that can be written, a rule for what follows it in its member.
  std::span<grammar::RuleState* const> values();

 private:
  grammar::RuleState* value_rule(std::uint32_t slot);
  grammar::RuleState* member_rule(std::uint32_t slot);
  grammar::RuleState* both(grammar::RuleState* first, grammar::RuleState* second);
  grammar::RuleState* call(grammar::RuleState* rule, grammar::RuleState* next);
  grammar::RuleState* state(std::span<const grammar::Edge> edges);

  Context& context_;
  const ObjectTable& table_;
  MemberSyntax& syntax_;
  std::uint32_t depth_;
  grammar::RuleState* end_of_object_;
  std::span<grammar::RuleState*> values_;
  Memo<std::uint32_t, grammar::RuleState*> value_rules_;
  Memo<std::uint32_t, grammar::RuleState*> member_rules_;
  Memo<std::pair<grammar::RuleState*, grammar::RuleState*>, grammar::RuleState*> pairs_;
  // The tree for last_used_ and last_next_, laid out as a heap with a leaf for each named slot.
  // Null is no text.
  std::span<grammar::RuleState*> tree_;
  const grammar::BitTree* last_used_ = nullptr;
  std::uint32_t last_next_ = 0;
  bool has_tree_ = false;  // False too if a call threw while it was changing the tree.
};

}  // namespace guideway::schema

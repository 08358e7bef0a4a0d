#include "frontend/schema/states/unordered_members.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace guideway::schema {

using grammar::Edge;
using grammar::RuleState;

bool UnorderedMembers::suits(const ObjectForm& form, const ObjectProgress& progress) {
  // Fewer are soon searched one by one, and then tokens that span two members count too.
  constexpr std::uint32_t kFewestNames = 16;
  const ObjectTable& table = form.table();
  const std::uint32_t unordered = table.named - table.ordered;
  const bool is_wide = table.interleaves
                           ? unordered != 0 && table.named >= kFewestNames
                           : unordered >= kFewestNames && progress.next >= table.ordered;
  return is_wide && progress.rest->is_true() && !table.sizes_matter;
}

UnorderedMembers::UnorderedMembers(Context& context, ObjectForm& form, MemberSyntax& syntax,
                                   std::uint32_t depth)
    : context_(context),
      table_(form.table()),
      syntax_(syntax),
      depth_(depth),
      end_of_object_(context.arena.make<grammar::FixedState>(
          syntax.between({.may_end = true}, nullptr, depth))),
      value_rules_(context.arena),
      member_rules_(context.arena),
      pairs_(context.arena),
      tree_(context.arena.array<RuleState*>(2 * std::bit_ceil(table_.named))) {}

RuleState* UnorderedMembers::closing(const ObjectProgress& progress) {
  const grammar::BitTree* used = progress.used;
  const std::size_t first_leaf = tree_.size() / 2;
  const auto set_leaf = [&](std::uint32_t slot) {
    const bool is_left = table_.slots[slot].required && slot >= progress.next &&
                         (used == nullptr || !used->has(slot));
    tree_[first_leaf + slot] = is_left ? member_rule(slot) : nullptr;
  };
  const auto join = [&](std::size_t node) {
    tree_[node] = both(tree_[2 * node], tree_[2 * node + 1]);
  };
  if (std::exchange(has_tree_, false)) {
    const auto revise = [&](std::uint32_t slot) {
      set_leaf(slot);
      for (std::size_t node = (first_leaf + slot) / 2; node > 0; node /= 2) join(node);
    };
    grammar::BitTree::for_each_difference(last_used_, used, revise);
    const auto [first, end] = std::minmax(last_next_, progress.next);
    for (std::uint32_t slot = first; slot < end; ++slot) revise(slot);
  } else {
    for (std::uint32_t slot = 0; slot < table_.named; ++slot) set_leaf(slot);
    for (std::size_t node = first_leaf - 1; node > 0; --node) join(node);
  }
  last_used_ = used;
  last_next_ = progress.next;
  has_tree_ = true;
  return tree_[1] != nullptr ? call(tree_[1], end_of_object_) : end_of_object_;
}

std::span<RuleState* const> UnorderedMembers::values() {
  if (values_.empty()) {
    std::vector<RuleState*> rules;
    for (auto slot = table_.interleaves ? 0 : table_.ordered; slot < table_.named; ++slot) {
      if (context_.normal.is_satisfiable(table_.slots[slot].value))
        rules.push_back(value_rule(slot));
    }
    values_ = context_.arena.copy(rules);
  }
  return values_;
}

RuleState* UnorderedMembers::value_rule(std::uint32_t slot) {
  return value_rules_.get(slot, [&] {
    std::vector<Edge> edges;
    syntax_.add_value({table_.slots[slot]}, *table_.slots[slot].value, depth_, context_.end, edges);
    return syntax_.before_value(state(edges));
  });
}

// With the separator before it.
RuleState* UnorderedMembers::member_rule(std::uint32_t slot) {
  return member_rules_.get(slot, [&] {
    const std::string_view name = syntax_.literal(table_.slots[slot].name);
    const Edge key =
        syntax_.names(grammar::LiteralTrie::build(context_.arena, {&name, 1}), value_rule(slot));
    return context_.arena.make<grammar::FixedState>(syntax_.between({}, state({&key, 1}), depth_));
  });
}

RuleState* UnorderedMembers::both(RuleState* first, RuleState* second) {
  spend();
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  return pairs_.get({first, second}, [&] { return call(first, call(second, context_.end)); });
}

RuleState* UnorderedMembers::call(RuleState* rule, RuleState* next) {
  Edge edge = Edge::call(rule, next);
  edge.priced_apart = true;
  return state({&edge, 1});
}

RuleState* UnorderedMembers::state(std::span<const Edge> edges) {
  return context_.arena.make<grammar::FixedState>(
      RuleState::Body{.edges = context_.arena.copy(edges), .delimited = syntax_.is_json()});
}

}  // namespace guideway::schema

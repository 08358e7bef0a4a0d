#pragma once

// Parametric rules that use one another only as the last item of an option, as permutations and
// counted selections do. They are an automaton whose states are a rule and a parameter. There may
// be 2^64 of those, so they are made as an output comes to them, and a search makes sure that each
// can reach an end before any edge leads to it.

#include <cstdint>
#include <span>
#include <vector>

#include "frontend/lark/syntax.h"
#include "grammar/workspace.h"

namespace guideway::lark {

struct Machine {
  // One option of a rule.
  struct Move {
    const Condition* condition = nullptr;
    std::span<const Item> items = {};    // What it reads, none of which uses the parameter.
    const Argument* argument = nullptr;  // Null if it ends the rule.
    std::uint32_t rule = 0;              // Where it goes on, with that argument.
    // For `items`, by the caller. Null if there are none.
    grammar::RuleState* text = nullptr;
  };

  // The moves of a rule, which is number zero, and of all the parametric rules that it leads to.
  // Empty if they are not of this form.
  static Machine of(const Syntax& syntax, const Definition& rule);

  // Whether more than so many states can be reached from the first rule with this parameter.
  bool is_larger(std::uint64_t parameter, std::size_t states) const;

  // Null if there is no output. The conditions and arguments must lie in the workspace's arena.
  grammar::RuleState* start(std::uint64_t parameter, grammar::Workspace& workspace) const;

  std::vector<std::vector<Move>> rules;
};

}  // namespace guideway::lark

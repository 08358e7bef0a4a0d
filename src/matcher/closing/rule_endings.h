#pragma once

#include <span>
#include <string_view>

#include "matcher/closing/tails.h"

namespace guideway::matcher {

// The shortest ways from a state to the end of its rule: one for each state in which the filter may
// be left, as far as they matter. None means that the filter has made the state unproductive.
class RuleEndings {
 public:
  explicit RuleEndings(grammar::Workspace& workspace);

  Tails& tails() { return tails_; }

  // For any output. Where captured text matters, the results are marked dependent or blind.
  std::span<const Ending> of(grammar::State* state, const grammar::FilterState& filter);

  // For the output that led to the state. The results are not remembered.
  std::span<const Ending> after(std::string_view output, grammar::State* state,
                                const grammar::FilterState& filter);

 private:
  class Search;

  struct Known {
    grammar::State* state;
    grammar::FilterState filter;
    std::span<const Ending> endings;
  };

  const Known* find(grammar::State* state, const grammar::FilterState& filter) const;
  void remember(grammar::State* state, const grammar::FilterState& filter,
                std::span<const Ending> endings);

  Arena& arena_;
  OptionalFilter filter_;
  Tails tails_;
  InternTable<const Known> known_;
};

}  // namespace guideway::matcher

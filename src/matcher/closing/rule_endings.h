#pragma once

#include <span>
#include <string>

#include "matcher/closing/tails.h"

namespace guideway::matcher {

// Lengthens an output for as long as it lives.
class Continuation {
 public:
  Continuation(std::string& output, const Text& text) : output_(output), size_(output.size()) {
    output += text.bytes();
  }
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;
  ~Continuation() { output_.resize(size_); }

 private:
  std::string& output_;
  std::size_t size_;
};

// The shortest ways from a state to the end of its rule: one for each state in which the filter may
// be left, as far as they matter. None means that the filter has made the state unproductive.
class RuleEndings {
 public:
  RuleEndings(grammar::Workspace& workspace, Effort effort);

  Tails& tails() { return tails_; }

  // For any output. Where captured text matters, the results are marked dependent or blind.
  std::span<const Ending> of(grammar::RuleState* state, const grammar::FilterState& filter);

  // For the output that led to the state. It is lent as a buffer, and ends up as it
  // was. The results are not remembered.
  std::span<const Ending> after(std::string& output, grammar::RuleState* state,
                                const grammar::FilterState& filter);

 private:
  class Search;

  struct Known {
    grammar::RuleState* state;
    grammar::FilterState filter;
    std::span<const Ending> endings;
  };

  const Known* find(grammar::RuleState* state, const grammar::FilterState& filter) const;
  void remember(grammar::RuleState* state, const grammar::FilterState& filter,
                std::span<const Ending> endings);

  Arena& arena_;
  OptionalFilter filter_;
  Tails tails_;
  InternTable<const Known> known_;
};

}  // namespace guideway::matcher

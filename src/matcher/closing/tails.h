#pragma once

#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "matcher/closing/text.h"
#include "matcher/thread.h"
#include "support/intern_table.h"

namespace guideway::matcher {

// The shortest ways to finish the edge that a thread is in.
class Tails {
 public:
  struct Tail {
    Ending ending;
    std::uint32_t word = grammar::kNoWord;
  };

  explicit Tails(grammar::Workspace& workspace);

  // One tail for each state in which the filter may be left, as far as they matter. On a words
  // edge, one for each word.
  std::span<const Tail> of(const Thread& thread, const grammar::FilterState& filter);

 private:
  struct Known {
    const void* subject;  // A terminal state, or else the edge.
    BarredCursor words;
    bool json;
    grammar::FilterState filter;
    std::span<const Tail> tails;
  };

  std::vector<Tail> of_terminal(const Thread& thread, const grammar::FilterState& filter);
  std::vector<Tail> of_words(const Thread& thread, const grammar::FilterState& filter);
  std::vector<Tail> of_tokens(const grammar::TokenSet& tokens, const grammar::FilterState& filter);

  grammar::Workspace& workspace_;
  OptionalFilter filter_;
  InternTable<const Known> known_;
};

}  // namespace guideway::matcher

#pragma once

#include <span>

#include "grammar/workspace.h"
#include "matcher/closing/terminal_search.h"
#include "matcher/closing/text.h"
#include "matcher/thread.h"
#include "support/intern_table.h"
#include "support/metered.h"

namespace guideway::matcher {

// The shortest ways to finish the edge that a thread is in.
class Tails {
 public:
  struct Tail {
    Ending ending;
    std::uint32_t word = grammar::kNoLiteral;
  };

  Tails(grammar::Workspace& workspace, Effort effort);

  // One tail for each state in which the filter may be left, as far as they matter. On a words
  // edge, one for each word.
  std::span<const Tail> of(const Thread& thread, const grammar::FilterState& filter);

 private:
  struct Question {
    const grammar::Edge* edge;  // Null in a terminal, whose state says all.
    TerminalSpot spot;
    bool json;

    bool operator==(const Question&) const = default;
    std::uint64_t hash() const { return hash_of(edge, spot.hash()); }
  };
  struct Known {
    Question question;
    std::span<const Tail> tails;
  };
  using List = MeteredVector<Tail>;

  const Known* find(const Question& question) const;
  const Known* remember(const Question& question, const List& tails);

  const Known* of_terminal(Question question);
  List search_to_end(const Question& question);
  List of_words(const Question& question);
  List of_tokens(const grammar::NamedTokens& tokens, const grammar::FilterState& filter);

  grammar::Workspace& workspace_;
  OptionalFilter filter_;
  Effort effort_;
  InternTable<const Known> known_;
};

}  // namespace guideway::matcher

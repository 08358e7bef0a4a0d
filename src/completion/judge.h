#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "completion/completer.h"

// Can this output still be finished, under these conditions?
//
// The grammar alone has no dead ends. A *condition* on the whole output brings them back, and there
// are two: a ban (no banned word occurs) and a budget (so many tokens are enough). Both are met in
// the same way: a token is allowed only if a completion after it is known that meets them all.
//
// An output can often be read in several *ways*: the scan items and the configurations of its
// parser state. One way with a completion is enough. A text is *clean* if it has no banned word.
//
//   Recognizer  Reads a step with the parser and the ban's filter together.
//   Completion  The answer: none, exact, at most or unknown. Only the middle two prove anything.
//   Estimator   Finds completions for every output that reaches a parser state, and for one real
//               output where captured text matters. A ban is a filter that it runs beside the
//               grammar, so all that it finds is clean.
//   Completer   Prices a completion against an Allowance. That is all that a budget is here.
//   Judge       Decides one token. It defines the mask, and accept() asks it.
//   Refiner     Gives the judge's verdicts on all tokens at once, by shortcuts. A debug build
//               checks each mask against the judge.
//
// What the judge promises:
//  - Under a ban it is exact, unless a TextSearch gives up. Then it refuses.
//  - Under a budget it never allows too much. It may refuse a token after which some longer text
//    has fewer tokens than the shortest, since the true least number is intractable.
//  - In a hard pattern its quick search may miss the shortest text (Estimator::has_dived), and a
//    shortcut may know a shorter one. The mask then keeps that token, and a thorough judge agrees.
//  - Each proof can be turned into tokens that fit (Completer::witness), so the next mask need not
//    be empty even if the judge then finds nothing as good. runtime::Budget sees to that.
//  - A verdict depends on the constraint, the output and the allowance, and never on the cache.
//
// To add a condition, first ask whether it is just a smaller grammar. "Contains X" is a regular
// language, and a frontend that writes that language needs nothing here. If it must hold beside any
// grammar, it restricts either the text or the cost.
//
// A condition on the text, as a ban is:
//  1. It is part of the constraint. A Compiler method puts it in the request's key and in the
//     Workspace, as ban_words() does, and Program checks at once that some output meets it.
//  2. It is a finite automaton whose state joins FilterState. It refuses a byte in next(), or an
//     end in may_end(). The Recognizer and SearchContext call those, so the searches then meet it.
//  3. The searches skip ways that a ban cannot prefer, by these facts. If one fails for the new
//     condition, the code that is named must do without it:
//       - Some state is the most lenient, and a neutral byte leads there from any other
//         (SearchContext::is_best, FilteredTokens, GroupProofs).
//       - Less text is never worse, so optional parts and white space can be left out, and
//         punctuation parts one value from the next (RuleState::closing_edges, Edge::filler,
//         Edge::delimited, Guess::isolated). Doing without means taking the body's own edges.
//
// A condition on the cost, as a budget is:
//  1. It belongs to one output. It comes from MatcherOptions, and the Decoder keeps what is left at
//     each step, as Budget does, and checks at once that some output fits.
//  2. It joins Allowance, and both forms of Completer::fits() test it. It must be monotone: if a
//     Length fits, so does every known completion whose fields are all no greater.
//  3. One Allowance serves all the tokens of a mask. If tokens differ in what they spend, the judge
//     must take off each token's own cost, and GroupProofs the dearest of each group.
//
// For both kinds, the Decoder must ask the judge wherever the condition could refuse a token.
// The Refiner keeps results by the parser's and the filter's states alone, so whatever else a
// verdict depends on must be in the Allowance. A shortcut that cannot give the judge's verdict
// leaves the token to the judge. Add the condition to tests/python/oracle, and run a debug build.
//
// Memory: results live in the arenas of a Completer, as long as the program does.
// Locks: an estimator's, then the program's, then the cache's. The tokenizer, the filtered tokens
// and the refiner each have one too, under which only the cache's are taken.
namespace guideway::completion {

// Judges the steps from one position. It is cheap to make, and is for one thread.
class Judge {
 public:
  // `output` is as for the Recognizer. `tokens` may follow the step, the stop token included.
  Judge(Completer& completer, const Position& position, Output& output, std::uint64_t tokens);

  Completer& completer() const { return completer_; }
  const Position& position() const { return position_; }
  // What is left after any token.
  const Allowance& allowance() const { return allowance_; }

  // Each gives the completion that allows the step, or else none.
  Completion after(TokenId token);
  Completion after_text(std::string_view text, Writer writer = Writer::model);
  bool allows(TokenId token) { return after(token).is_known(); }

  // The same as after() for every output that reaches this position, or unknown if they may differ.
  Completion after_any_output(TokenId token);

  // The same judge with searches of another effort.
  Judge with(Effort effort) const {
    Judge other = *this;
    other.effort_ = effort;
    return other;
  }
  // The same judge with no budget.
  Judge endless() const { return {completer_, position_, output_, Allowance::kEndless}; }

 private:
  // What the ways of a state come to.
  struct Finding {
    Completion proof = Completion::none();
    bool has_known = false;    // Some way has a completion, which may not fit.
    bool has_at_most = false;  // One of those depends on captured text.
    bool has_unknown = false;
  };

  parser::Symbol write(TokenId token);
  Completion after_real(const parser::Symbol& symbol, const Allowance& allowance);
  Finding find(const Position& position, const Allowance& allowance, bool after_stop);

  Completer& completer_;
  const Recognizer& recognizer_;
  Position position_;
  Output& output_;
  Allowance allowance_;
  Effort effort_ = Effort::quick;
};

}  // namespace guideway::completion

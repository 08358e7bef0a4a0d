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
//  - Each proof can be turned into tokens that fit (Completer::witness), so the next mask need not
//    be empty even if the judge then finds nothing as good.
//  - A verdict depends on the constraint, the output and the allowance, and never on the cache.
//
// To add a condition:
//
//  1. If it restricts the text, as a ban does, make it a finite automaton whose state joins
//     FilterState. Step it in the Recognizer and in SearchContext, and have FilteredTokens say what
//     it makes of each token. Frontends prune their closing_edges() by what they know of the ban
//     (Workspace::ban), so tell them of it too.
//  2. If it restricts the cost, as a budget does, add it to Allowance and Completer::fits(). It
//  must
//     be monotone: if a Length fits, so does every known completion that is no longer.
//  3. Make Decoder::needs_judge() hold wherever it could refuse a token. The judge now defines its
//     masks.
//  4. Go through the shortcuts: Budget::is_roomy(), the Refiner's kept results, which are keyed
//  only
//     by the parser's and the filter's states, and the arguments in group_proofs.h. Each must give
//     the judge's verdict, or else leave the token to the judge.
//  5. Add it to the cases and the language of tests/python/oracle, and run that on a debug build.
//
// Memory: results live in the arenas of a Completer, as long as the program does.
// Locks: an estimator's, then the program's, then the cache's. The tokenizer, the filtered tokens
// and the refiner each have one too, under which only the cache's are taken.
namespace guideway::completion {

// Judges the steps from one position. It is cheap to make, and is for one thread.
class Judge {
 public:
  // `output` is as for the Recognizer. `tokens` may follow the step, the stop token included.
  Judge(Completer& completer, const Position& position, std::string& output, std::uint64_t tokens);

  Completer& completer() const { return completer_; }
  const Position& position() const { return position_; }
  // What is left after any token.
  const Allowance& allowance() const { return allowance_; }

  // Each gives the completion that allows the step, or else none.
  Completion after(TokenId token);
  Completion after_text(std::string_view text);
  bool allows(TokenId token) { return after(token).is_known(); }

  // The same as after() for every output that reaches this position, or unknown if they may differ.
  Completion after_any_output(TokenId token);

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
  std::string& output_;
  Allowance allowance_;
};

}  // namespace guideway::completion

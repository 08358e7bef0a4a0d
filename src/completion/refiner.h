#pragma once

#include <span>
#include <utility>

#include "completion/judge.h"
#include "mask/mask.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::completion {

// Writes the mask that the judge defines, without asking it about every token.
//
// GroupProofs prove most of a state's tokens good or bad in groups, and the judge gets the rest.
// That pass is made once for each parser state and filter state with no budget, and its result is
// kept, together with the longest completion that it relied on. While that fits, the budget changes
// nothing. Only past that is the pass made again at each step, with the real allowance.
//
// Any number of threads may use it at once. A kept result takes no lock.
class Refiner {
 public:
  explicit Refiner(MemoryGauge* gauge) : arena_(gauge) {}

  // Sets the bits of all tokens but the stop tokens. The judge is always of the same Completer.
  void fill_mask(Judge& judge, mask::Mask mask) GUIDEWAY_EXCLUDES(mutex_);

  // Does the work that all masks at the judge's position share.
  void prepare(const Judge& judge) GUIDEWAY_EXCLUDES(mutex_) { refinement(judge); }
  // True only if the judge's allowance takes no token out of the mask.
  bool has_room(const Judge& judge) GUIDEWAY_EXCLUDES(mutex_);

  // Whether the judge allows a token, if the recognizer does.
  bool admits(Judge& judge, TokenId token) GUIDEWAY_EXCLUDES(mutex_);

 private:
  // What the judge does to the tokens of a plan that pass the filter, when there is no budget.
  struct Refinement {
    std::span<const TokenId> refused;  // Sorted.
    std::span<const TokenId> added;    // Uncertain tokens that it allows after any output.
    // Sorted. The judge's verdict on these depends on captured text, so it is asked at each step.
    std::span<const TokenId> per_output;
    Length step_bound;  // Of the completions after all the others.
  };

  const Refinement& refinement(const Judge& judge) GUIDEWAY_EXCLUDES(mutex_);

  Mutex mutex_;  // Guards the arena, and inserts into the memo.
  Arena arena_;
  Memo<std::pair<const parser::ParserState*, FilterState>, Refinement> refinements_{arena_};
};

}  // namespace guideway::completion

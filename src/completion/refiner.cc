#include "completion/refiner.h"

#include <algorithm>
#include <vector>

#include "completion/group_proofs.h"
#include "support/thread_scratch.h"

namespace guideway::completion {

void Refiner::fill_mask(Judge& judge, mask::Mask mask) {
  const Refinement& known = refinement(judge);
  write_passing_tokens(judge, mask);
  std::span<const TokenId> per_output = known.per_output;
  if (judge.completer().fits(known.step_bound, judge.allowance())) {
    mask.remove({nullptr, known.refused});
    mask.add({nullptr, known.added});
  } else {
    GroupProofs& proofs = ThreadScratch::of<GroupProofs>();
    proofs.find(judge);
    per_output = proofs.apply(mask);
  }
  for (const TokenId token : per_output) mask.set(token, judge.allows(token));
}

// With no ban, any token that even an endless judge refuses is the budget's doing.
bool Refiner::has_room(const Judge& judge) {
  const Refinement& known = refinement(judge);
  return known.per_output.empty() && judge.completer().fits(known.step_bound, judge.allowance()) &&
         (known.refused.empty() || judge.completer().filtered_tokens() != nullptr);
}

bool Refiner::admits(Judge& judge, TokenId token) {
  Completer& completer = judge.completer();
  // Under a ban it is quicker to judge one token than to refine a mask that nobody has asked for.
  if (completer.filtered_tokens() == nullptr && !completer.is_stop(token)) {
    const Refinement& known = refinement(judge);
    if (completer.fits(known.step_bound, judge.allowance()) &&
        !std::ranges::binary_search(known.per_output, token)) {
      return !std::ranges::binary_search(known.refused, token);
    }
    // The judge would estimate every literal that the token begins.
    const mask::TokenPartition& partition =
        completer.parts().planner.partition(*judge.position().state);
    if (std::ranges::binary_search(partition.literal_tokens, token) &&
        !completer.parts().recognizer.parser().symbols().has(token) &&
        prove_literal_tokens(judge, partition)) {
      return true;
    }
  }
  return judge.allows(token);
}

const Refiner::Refinement& Refiner::refinement(const Judge& judge) {
  const std::pair key(judge.position().state, judge.position().filter);
  if (const Refinement* known = refinements_.find(key)) return *known;
  Judge endless = judge.endless();
  GroupProofs& proofs = ThreadScratch::of<GroupProofs>();
  proofs.find(endless);
  Length step_bound = proofs.longest();
  std::vector<TokenId> refused;
  std::vector<TokenId> added;
  std::vector<TokenId> per_output;
  const std::span<const TokenId> uncertain =
      judge.completer().parts().planner.plan(*key.first).uncertain;
  for (const TokenId token : proofs.doubtful()) {
    const Completion verdict = endless.after_any_output(token);
    if (verdict.is_known()) {
      step_bound.widen(verdict.text().length);
      if (std::ranges::binary_search(uncertain, token)) added.push_back(token);
    }
    if (verdict.kind() == Completion::Kind::none) refused.push_back(token);
    if (verdict.kind() == Completion::Kind::unknown) per_output.push_back(token);
  }
  const MutexLock lock(mutex_);
  return refinements_.insert(
      key, {arena_.copy(refused), arena_.copy(added), arena_.copy(per_output), step_bound});
}

}  // namespace guideway::completion

#include "matcher/sequence.h"

#include <utility>

#include "support/work.h"

namespace guideway::matcher {

Sequence::Sequence(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens,
                   std::optional<std::size_t> max_tokens)
    : path_(std::move(program), std::move(stop_tokens)), max_tokens_(max_tokens) {
  if (!max_tokens) return;
  const Limits& limits = path_.program().cache().limits;
  const WorkScope scope("step_work", limits.step_work, limits.nesting);
  budget_.emplace(path_, *max_tokens);
}

bool Sequence::allows(TokenId token) {
  if (!accept(token)) return false;
  rollback(1);
  return true;
}

Sequence Sequence::replayed_in(std::shared_ptr<Program> program) const {
  Sequence copy(std::move(program), stop_tokens(), max_tokens_);
  const Limits& limits = copy.program().cache().limits;
  const std::vector<Path::Step>& steps = path_.steps();
  for (std::size_t i = 1; i < steps.size(); ++i) {
    // Each step has succeeded before, though it may have found more in the cache.
    const WorkScope scope("step_work", kAnyWork, limits.nesting);
    const std::size_t start = steps[i - 1].text_size;
    if (steps[i].token >= 0) {
      copy.accept(steps[i].token);
    } else {
      copy.accept_text(text().substr(start, steps[i].text_size - start));
    }
  }
  return copy;
}

}  // namespace guideway::matcher

#include "matcher/sequence.h"

#include <utility>

#include "support/work.h"

namespace guideway::matcher {

Sequence::Sequence(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens,
                   std::optional<std::size_t> max_tokens)
    : path_(std::move(program), std::move(stop_tokens)) {
  if (!max_tokens) return;
  const WorkScope scope = path_.program().cache().step_scope();
  budget_.emplace(path_, *max_tokens);
}

bool Sequence::allows(TokenId token) {
  if (!accept(token)) return false;
  rollback(1);
  return true;
}

void Sequence::move_to(std::shared_ptr<Program> program) {
  // Far more than a schema, a regex or an LR grammar takes, so that their length never matters.
  constexpr std::size_t kWorkForEachByte = 128;
  constexpr std::size_t kMemoryForEachByte = 1024;
  const std::size_t size = text().size() + length();
  WorkScope scope = program->cache().step_scope();
  scope.extend(size * kWorkForEachByte, size * kMemoryForEachByte);

  MemoryAccount& essential = program->essential();
  const MemoryScope tally(essential);
  try {
    path_.move_to(std::move(program));
  } catch (...) {
    essential.remove(tally.bytes());
    throw;
  }
  // A long replay puts off the next one even if it allocated nothing.
  essential.add(length() * sizeof(Path::Step));
}

}  // namespace guideway::matcher

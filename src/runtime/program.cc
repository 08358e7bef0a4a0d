#include "runtime/program.h"

#include <string>
#include <utility>

#include "guideway/error.h"
#include "support/sorted.h"

namespace guideway::runtime {

Program::Program(std::shared_ptr<Cache> cache, const Recipe& recipe)
    : cache_(std::move(cache)),
      essential_(cache_->essential),
      arena_(&cache_->gauge),
      workspace_(cache_->new_workspace(arena_)),
      parser_(arena_, mutex_, cache_->terminals, workspace_.symbols),
      planner_(workspace_, mutex_, parser_.closures(), cache_->index),
      recognizer_(compile(recipe)) {
  // The first step waits in a batch with others, and a compile does not.
  const MemoryScope scope(essential_);
  planner_.plan(*start_);
  if (recognizer_.filter() != nullptr) start_under_ban();
}

// Sets the start, and the filtered tokens if there is a ban. No other thread has the program yet.
completion::Recognizer Program::compile(const Recipe& recipe) {
  essential_.add(arena_.bytes());
  const MemoryScope scope(essential_);
  start_ = parser_.start(recipe(workspace_), cache_->vocabulary.strips_leading_space());
  if (workspace_.ban) filtered_tokens_ = &cache_->bans.of(*workspace_.ban);
  return {parser_,
          {cache_->terminals, workspace_.max_token_bytes, !workspace_.ban},
          workspace_.ban ? &filtered_tokens_->filter() : nullptr,
          cache_->vocabulary};
}

// Throws if no output is clean.
void Program::start_under_ban() {
  std::vector<TokenId> stop_tokens = cache_->vocabulary.eos_token_ids();
  sort_distinct(stop_tokens);
  completion::Output output;
  Conditions& usual = conditions(stop_tokens);
  completion::Judge judge(usual.completer, {start_}, output, completion::Allowance::kEndless);
  if (!judge.after_text("").is_known()) {
    throw Error(ErrorCode::unsatisfiable, "every output of the constraint has a banned word");
  }
  usual.refiner.prepare(judge);
}

Program::Conditions& Program::conditions(std::span<const TokenId> stop_tokens) {
  return *conditions_.get(mutex_, {stop_tokens}, [&] {
    const completion::Completer::Parts parts{recognizer_,   filtered_tokens_,  planner_,
                                             cache_->index, cache_->terminals, mutex_,
                                             cache_->gauge};
    return arena_.make<Conditions>(parts, arena_.copy(stop_tokens));
  });
}

const grammar::StaticBound* Program::static_bound() {
  if (workspace_.ban) return nullptr;
  const std::optional<grammar::StaticBound>& bound = static_bounds_.get(mutex_, start_, [&] {
    return start_->closure->configs.front().state->static_bound(cache_->terminals);
  });
  return bound ? &*bound : nullptr;
}

parser::ClipSearch Program::start_clip_search(const Recipe& recipe) {
  grammar::RuleState* start = marked_starts_.get(mutex_, start_, [&] {
    const Limits& limits = cache_->limits;
    const WorkScope scope("compile_work", limits.compile_work, limits.nesting,
                          limits.constraint_bytes);
    const MemoryScope memory(essential_);
    auto* workspace = arena_.make<grammar::Workspace>(cache_->new_workspace(arena_));
    workspace->marks_clips = true;
    return recipe(*workspace);
  });
  return {parser_, mutex_, start};
}

}  // namespace guideway::runtime

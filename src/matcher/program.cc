#include "matcher/program.h"

#include <utility>

#include "guideway/error.h"
#include "matcher/planner.h"

namespace guideway::matcher {

Program::Program(std::shared_ptr<Cache> cache, const Recipe& recipe)
    : cache_(std::move(cache)),
      essential_(cache_->essential),
      arena_(&cache_->gauge),
      workspace_{arena_,
                 cache_->expressions,
                 cache_->numbers,
                 cache_->terminals,
                 cache_->vocabulary,
                 cache_->limits},
      closures_(arena_),
      parser_(arena_, mutex_, closures_, cache_->terminals) {
  essential_.add(arena_.bytes());
  const MemoryScope tally(essential_);
  start_ = parser_.start(recipe(workspace_), cache_->vocabulary.strips_leading_space());
  if (workspace_.filter != nullptr) {
    screen_ = arena_.make<Screen>(*workspace_.filter, *cache_, closer());
    if (screen_->shortest_completion(*start_, {}) == nullptr) {
      throw Error(ErrorCode::unsatisfiable, "every output of the constraint has a banned word");
    }
  }
}

template <typename T, typename Make>
T& Program::once(std::atomic<T*>& result, Make make) {
  if (T* known = result.load(std::memory_order_acquire)) return *known;
  const std::lock_guard lock(mutex_);
  if (result.load(std::memory_order_relaxed) == nullptr) {
    result.store(make(), std::memory_order_release);
  }
  return *result.load(std::memory_order_relaxed);
}

const Plan& Program::add_plan(const Position& position) {
  return once(position.plan, [&] {
    return make_plan(position, {closures_, cache_->index, workspace_});
  });
}

const Survey& Program::survey(const Position& position) {
  return once(position.survey, [&] {
    return make_survey(position, {closures_, cache_->index, workspace_});
  });
}

Closer& Program::add_closer() {
  return once(closer_, [&] { return arena_.make<Closer>(workspace_, mutex_); });
}

}  // namespace guideway::matcher

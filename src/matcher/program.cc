#include "matcher/program.h"

#include <utility>

#include "matcher/planner.h"
#include "support/work.h"

namespace guideway::matcher {

Program::Program(std::shared_ptr<Cache> cache, const Recipe& recipe)
    : cache_(std::move(cache)),
      arena_(&cache_->gauge),
      workspace_{arena_,
                 cache_->expressions,
                 cache_->numbers,
                 cache_->terminals,
                 cache_->vocabulary,
                 cache_->limits},
      closures_(arena_),
      parser_(arena_, mutex_, closures_, cache_->terminals) {
  const WorkScope scope("compile_work", cache_->limits.compile_work, cache_->limits.nesting);
  start_ = parser_.start(recipe(workspace_), cache_->vocabulary.strips_leading_space());
  essential_bytes_ = arena_.bytes();
  cache_->essential += essential_bytes_;
}

Program::~Program() { cache_->essential -= essential_bytes_; }

const Plan& Program::add_plan(const Position& position) {
  const std::lock_guard lock(mutex_);
  const Plan* plan = position.plan.load(std::memory_order_relaxed);
  if (plan == nullptr) {
    plan = make_plan(position, closures_, cache_->index, workspace_);
    position.plan.store(plan, std::memory_order_release);
  }
  return *plan;
}

}  // namespace guideway::matcher

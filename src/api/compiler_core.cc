#include "api/compiler_core.h"

#include <algorithm>
#include <utility>

#include "api/warm_up.h"
#include "support/work.h"

namespace guideway {
namespace {

// The part of cache_bytes that is set aside for cached constraints.
std::size_t constraint_share(const Limits& limits) {
  if (limits.cached_constraints == 0) return 0;
  return std::min(limits.cached_constraint_bytes, limits.cache_bytes / 2);
}

}  // namespace

std::shared_ptr<CompilerCore> CompilerCore::create(Vocabulary vocabulary, const Limits& limits) {
  const auto core = std::make_shared<CompilerCore>(std::move(vocabulary), limits);
  return {core.get(), [core](CompilerCore* /*same*/) { core->recent_.close(); }};
}

CompilerCore::CompilerCore(Vocabulary vocabulary, const Limits& limits)
    : vocabulary_(std::move(vocabulary)),
      limits_(limits),
      tables_(std::make_shared<index::VocabularyTables>(vocabulary_)),
      cache_(make_cache()),
      recent_(limits.cached_constraints, constraint_share(limits)) {
  warm_up(cache_);
}

std::shared_ptr<runtime::Cache> CompilerCore::make_cache() const {
  // It serves everyone, so the call that happens to need it does not pay.
  const WorkScope unmetered("", kAnyWork, kAnyWork);
  Limits limits = limits_;
  // A quarter is left for the allocator's slack, and for a new cache while the last is being freed.
  limits.cache_bytes = (limits.cache_bytes - constraint_share(limits)) / 4 * 3;
  auto cache = std::make_shared<runtime::Cache>(vocabulary_, tables_, limits, lingering_);
  cache->essential = cache->gauge.load();
  return cache;
}

std::shared_ptr<runtime::Cache> CompilerCore::cache() {
  std::unique_lock lock(mutex_);
  if (!cache_->is_full()) return cache_;
  std::shared_ptr<runtime::Cache> fresh = make_cache();
  const std::shared_ptr<runtime::Cache> old = std::exchange(cache_, fresh);
  old->retire();
  ++evictions_;
  lock.unlock();
  leases_.revoke_retired();
  return fresh;
}

}  // namespace guideway

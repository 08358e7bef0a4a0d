#include "api/compiler_core.h"

#include <algorithm>
#include <string>
#include <utility>

#include "frontend/schema/schema.h"
#include "runtime/history.h"
#include "support/work.h"

namespace guideway {
namespace {

// The part of cache_bytes that is set aside for cached constraints.
std::size_t constraint_share(const Limits& limits) {
  if (limits.cached_constraints == 0) return 0;
  return std::min(limits.cached_constraint_bytes, limits.cache_bytes / 2);
}

// Puts into the index what most schemas need, so that the first requests do not wait for it: JSON's
// punctuation, numbers and strings, and the last characters that any maxLength allows.
void warm_up(const std::shared_ptr<runtime::Cache>& cache) {
  // A small vocabulary is walked in no time, and a small cache has no room to spare.
  constexpr std::size_t kFewestTokens = 8192;
  constexpr std::size_t kSmallestCache = std::size_t{32} << 20;
  if (cache->vocabulary.size() < kFewestTokens || cache->limits.cache_bytes < kSmallestCache) {
    return;
  }

  // Tokens are seldom longer than this, and a count that no token can reach needs no entry.
  constexpr std::size_t kLength = 128;
  const std::string schema = R"({"properties": {"a": {"type": "integer"}, "b": {"maxLength": )" +
                             std::to_string(kLength) + "}}}";
  const std::string text = R"({"a": 1234, "b": ")" + std::string(kLength, 'b') +
                           R"(", "c": [[], ["d", 0.25], {"e": {}}]})";

  const WorkScope unmetered("", kAnyWork, kAnyWork);
  const auto recipe = [&](grammar::Workspace& space) { return schema::compile(schema, {}, space); };
  runtime::Program program(cache, recipe);
  runtime::History history(program, {});
  for (const char byte : text) {
    program.planner().plan(history.state());
    history.accept_text({&byte, 1});
  }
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
      pool_(std::make_shared<BlockPool>(limits.cache_bytes - constraint_share(limits))),
      cache_(make_cache()),
      recent_(limits.cached_constraints, constraint_share(limits)) {
  warm_up(cache_);
}

std::shared_ptr<runtime::Cache> CompilerCore::make_cache() const {
  // It serves everyone, so the call that happens to need it does not pay.
  const WorkScope unmetered("", kAnyWork, kAnyWork);
  Limits limits = limits_;
  // A third is left for the allocator's slack, and for a new cache to grow in while matchers move
  // out of the last.
  limits.cache_bytes = (limits.cache_bytes - constraint_share(limits)) / 3 * 2;
  auto cache = std::make_shared<runtime::Cache>(vocabulary_, tables_, limits, pool_);
  cache->essential = cache->gauge.bytes.load();
  return cache;
}

std::shared_ptr<runtime::Cache> CompilerCore::cache() {
  using Programs = runtime::Lease::Programs;
  std::vector<std::shared_ptr<runtime::Cache>> retired;  // Freed after the lock is released.
  std::unique_lock lock(mutex_);
  std::shared_ptr<runtime::Cache> current = cache_;
  if (!current->needs_review()) return current;
  const std::size_t growth = current->growth();
  if (const std::size_t most = current->most_growth(); growth <= most) {
    current->next_review = std::min(growth + most / 16, most) + 1;
    if (!is_crowded(retired)) return current;
    lock.unlock();
    leases_.revoke_retired([](const runtime::Cache& /*any*/, Programs& programs) {
      return std::exchange(programs.is_moving, false);
    });
    return current;
  }
  std::shared_ptr<runtime::Cache> fresh = make_cache();
  retired_.push_back(current);
  cache_ = fresh;
  current->retire();
  ++evictions_;
  compile_credit_ = 0;
  lock.unlock();
  leases_.revoke_retired([&](const runtime::Cache& cache, Programs& programs) {
    programs.is_moving = false;
    return programs.has_steps && &cache == current.get();
  });
  return fresh;
}

// Whether the caches have outgrown the budget between them. It lists the retired ones.
bool CompilerCore::is_crowded(std::vector<std::shared_ptr<runtime::Cache>>& retired) {
  std::size_t bytes = cache_->growth();
  std::erase_if(retired_, [&](const std::weak_ptr<runtime::Cache>& cache) {
    const std::shared_ptr<runtime::Cache>& held = retired.emplace_back(cache.lock());
    if (held != nullptr) bytes += held->gauge.bytes;
    return held == nullptr;
  });
  return !retired_.empty() && bytes > cache_->limits.cache_bytes / 3 * 4;
}

bool CompilerCore::may_recompile(std::size_t weight) {
  // To compile so much takes a few microseconds.
  constexpr std::size_t kBytesForEachCall = 2048;
  std::size_t credit = compile_credit_ += kBytesForEachCall;
  return credit >= weight && compile_credit_.compare_exchange_strong(credit, credit - weight);
}

}  // namespace guideway

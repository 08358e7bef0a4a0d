#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "api/constraint_cache.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "runtime/cache.h"
#include "runtime/lease.h"

namespace guideway {

// What all copies of a Compiler, their constraints and their matchers share. It holds the current
// Cache, and replaces it when it is full.
//
// An eviction stops nobody. Matchers go on in the retired cache, and each of their calls does a
// little towards a move to the new one: see Matcher::Impl. The retired cache is freed when the last
// has left. Only a matcher that stays idle while memory runs short, or that is still behind at the
// next eviction, has its program taken away, and must make its whole move in its next call.
class CompilerCore : public std::enable_shared_from_this<CompilerCore> {
 public:
  // A pointer for Compilers to share. Cached constraints own the core too, so the last copy of this
  // pointer drops them, which breaks the cycle.
  static std::shared_ptr<CompilerCore> create(Vocabulary vocabulary, const Limits& limits);

  CompilerCore(Vocabulary vocabulary, const Limits& limits);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  const Limits& limits() const { return limits_; }
  runtime::Leases& leases() { return leases_; }
  ConstraintCache& recent() { return recent_; }

  // The cache for new work.
  std::shared_ptr<runtime::Cache> cache();

  // For each call on a matcher that waits to move: whether its constraint, of this weight, may be
  // compiled again now. It spreads the compiles of a batch over many steps.
  bool may_recompile(std::size_t weight);
  // How many caches have been replaced.
  std::size_t evictions() const { return evictions_; }

 private:
  std::shared_ptr<runtime::Cache> make_cache() const;
  bool is_crowded(std::vector<std::shared_ptr<runtime::Cache>>& retired);

  const Vocabulary vocabulary_;
  const Limits limits_;
  const std::shared_ptr<const index::VocabularyTables> tables_;
  const std::shared_ptr<BlockPool> pool_;
  std::mutex mutex_;  // Guards the next two.
  std::shared_ptr<runtime::Cache> cache_;
  std::vector<std::weak_ptr<runtime::Cache>> retired_;
  std::atomic<std::size_t> evictions_ = 0;
  std::atomic<std::size_t> compile_credit_ = 0;
  runtime::Leases leases_;
  ConstraintCache recent_;
};

}  // namespace guideway

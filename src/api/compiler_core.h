#pragma once

#include <memory>
#include <mutex>

#include "api/constraint_cache.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "runtime/cache.h"
#include "runtime/lease.h"

namespace guideway {

// What all copies of a Compiler, their constraints and their matchers share. It holds the current
// Cache, and replaces it when it is full.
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

  // How many caches have been replaced.
  std::size_t evictions() const { return evictions_; }

 private:
  std::shared_ptr<runtime::Cache> make_cache() const;

  const Vocabulary vocabulary_;
  const Limits limits_;
  const std::shared_ptr<const index::VocabularyTables> tables_;
  const std::shared_ptr<MemoryGauge> lingering_ = std::make_shared<MemoryGauge>(0);
  std::mutex mutex_;  // Guards cache_.
  std::shared_ptr<runtime::Cache> cache_;
  std::atomic<std::size_t> evictions_ = 0;
  runtime::Leases leases_;
  ConstraintCache recent_;
};

}  // namespace guideway

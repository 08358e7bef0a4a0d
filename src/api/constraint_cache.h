#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>

#include "guideway/constraint.h"
#include "guideway/error.h"
#include "support/condition_variable.h"
#include "support/mutex.h"

namespace guideway {

// The most recently requested constraints of one Compiler. Any number of threads may use it at
// once, and threads that ask for the same key at the same time share one compile: the first makes
// the entry, and the others wait until it is settled with a constraint or a failure.
//
// Nothing is compiled or freed under the mutex. Evicted entries are moved to a list that the caller
// destroys after releasing it.
class ConstraintCache {
 public:
  ConstraintCache(std::size_t max_entries, std::size_t max_bytes)
      : max_entries_(max_entries), max_bytes_(max_bytes) {}

  // Calls make() unless the key is known or another thread is making it. An Error reaches every
  // thread that waited, and is then forgotten. A cancellation ends only its own thread's call.
  Constraint get(std::string key, const std::function<Constraint()>& make,
                 const std::atomic<bool>* cancelled = nullptr);

  // Drops every entry, and keeps none from now on.
  void close();

 private:
  struct Entry;
  using Entries = std::list<std::shared_ptr<Entry>>;

  struct Entry {
    std::string key;
    std::size_t hash = 0;
    // Written by the entry's maker alone, before it is settled.
    std::optional<Constraint> constraint;
    std::optional<Error> error;
    // Guarded by the cache's mutex.
    std::size_t bytes = 0;
    bool settled = false;
    std::optional<Entries::iterator> in_recent;
  };

  // Hashes and compares entries by their keys.
  struct ByKey {
    std::size_t operator()(const std::shared_ptr<Entry>& entry) const { return entry->hash; }
    bool operator()(const std::shared_ptr<Entry>& a, const std::shared_ptr<Entry>& b) const {
      return a == b || a->key == b->key;
    }
  };

  // The entry under the key of `fresh`: a settled one, or else `fresh` itself, for the caller to
  // make.
  std::shared_ptr<Entry> find_or_claim(const std::shared_ptr<Entry>& fresh,
                                       const std::atomic<bool>* cancelled)
      GUIDEWAY_EXCLUDES(mutex_);
  Constraint make_entry(const std::shared_ptr<Entry>& entry,
                        const std::function<Constraint()>& make) GUIDEWAY_EXCLUDES(mutex_);
  // `node` holds the entry if it is to be kept. It is allocated beforehand, so that this cannot
  // fail.
  void settle(const std::shared_ptr<Entry>& entry, Entries node) GUIDEWAY_EXCLUDES(mutex_);
  // Both give the entries that no longer fit. The first brings the entry's size up to date.
  Entries weigh(Entry& entry) GUIDEWAY_REQUIRES(mutex_);
  Entries evict() GUIDEWAY_REQUIRES(mutex_);

  Mutex mutex_;
  ConditionVariable settled_;
  std::size_t max_entries_ GUIDEWAY_GUARDED_BY(mutex_);
  const std::size_t max_bytes_;
  std::size_t bytes_ GUIDEWAY_GUARDED_BY(mutex_) = 0;
  // Those in recent_, and those being made.
  std::unordered_set<std::shared_ptr<Entry>, ByKey, ByKey> entries_ GUIDEWAY_GUARDED_BY(mutex_);
  Entries recent_ GUIDEWAY_GUARDED_BY(mutex_);  // The latest first.
};

}  // namespace guideway

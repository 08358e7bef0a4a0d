#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>

#include "guideway/constraint.h"
#include "guideway/error.h"

namespace guideway {

// The most recently requested constraints of one Compiler. Any number of threads may use it at
// once. Nothing is compiled or freed under its lock.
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
    // Guarded by the lock.
    std::size_t bytes = 0;
    bool settled = false;
    std::optional<Entries::iterator> place;  // In recent_.
  };

  // Hashes and compares entries by their keys.
  struct ByKey {
    std::size_t operator()(const std::shared_ptr<Entry>& entry) const { return entry->hash; }
    bool operator()(const std::shared_ptr<Entry>& a, const std::shared_ptr<Entry>& b) const {
      return a == b || a->key == b->key;
    }
  };

  void wait_for(const Entry& entry, std::unique_lock<std::mutex>& lock,
                const std::atomic<bool>* cancelled);
  Constraint make_entry(const std::shared_ptr<Entry>& entry,
                        const std::function<Constraint()>& make);
  // `node` holds the entry if it is to be kept.
  void settle(const std::shared_ptr<Entry>& entry, Entries node);
  // These need the lock. The caller frees the result after releasing it.
  Entries weigh(Entry& entry);
  Entries evict();

  std::mutex mutex_;
  std::condition_variable settled_;
  std::size_t max_entries_;
  const std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  // Those in recent_, and those being made.
  std::unordered_set<std::shared_ptr<Entry>, ByKey, ByKey> entries_;
  Entries recent_;  // The latest first.
};

}  // namespace guideway

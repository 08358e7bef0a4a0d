#include "api/constraint_cache.h"

#include <chrono>
#include <iterator>
#include <utility>

#include "api/constraint_impl.h"
#include "support/check.h"

namespace guideway {
namespace {

// Shares no memory with the original, which another thread may be handling.
Error deep_copy(const Error& error) { return {error.code(), error.message(), error.location()}; }

}  // namespace

Constraint ConstraintCache::get(std::string key, const std::function<Constraint()>& make,
                                const std::atomic<bool>* cancelled) {
  check_cancellation(cancelled);
  const auto fresh = std::make_shared<Entry>();
  fresh->key = std::move(key);
  fresh->hash = std::hash<std::string>()(fresh->key);
  // The loop repeats only if the thread that was making the entry failed with no Error to share.
  for (;;) {
    const std::shared_ptr<Entry> entry = find_or_claim(fresh, cancelled);
    if (entry == fresh) return make_entry(entry, make);
    if (entry->error) throw deep_copy(*entry->error);
    if (entry->constraint) {
      // If its program has been dropped, this thread should compile it, not the decoding thread.
      entry->constraint->impl()->program(cancelled);
      Entries evicted;
      const MutexLock lock(mutex_);
      if (entry->in_recent) evicted = weigh(*entry);
      return *entry->constraint;
    }
  }
}

void ConstraintCache::close() {
  Entries evicted;
  const MutexLock lock(mutex_);
  max_entries_ = 0;
  evicted = evict();
}

std::shared_ptr<ConstraintCache::Entry> ConstraintCache::find_or_claim(
    const std::shared_ptr<Entry>& fresh, const std::atomic<bool>* cancelled) {
  constexpr std::chrono::milliseconds kBetweenChecks(2);
  const MutexLock lock(mutex_);
  std::shared_ptr<Entry> entry = *entries_.insert(fresh).first;
  if (entry == fresh) return entry;
  while (!entry->settled) {
    settled_.wait_for(mutex_, kBetweenChecks);
    if (!entry->settled) check_cancellation(cancelled);
  }
  if (entry->in_recent) recent_.splice(recent_.begin(), recent_, *entry->in_recent);
  return entry;
}

Constraint ConstraintCache::make_entry(const std::shared_ptr<Entry>& entry,
                                       const std::function<Constraint()>& make) {
  Entries node;
  try {
    try {
      Constraint constraint = make();
      node.push_back(entry);
      entry->constraint = std::move(constraint);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::cancelled) entry->error = deep_copy(error);
      throw;
    }
  } catch (...) {
    settle(entry, {});
    throw;
  }
  settle(entry, std::move(node));
  return *entry->constraint;
}

void ConstraintCache::settle(const std::shared_ptr<Entry>& entry, Entries node) {
  Entries evicted;
  const MutexLock lock(mutex_);
  entry->settled = true;
  settled_.notify_all();
  if (node.empty()) {
    entries_.erase(entry);
    return;
  }
  recent_.splice(recent_.begin(), node);
  entry->in_recent = recent_.begin();
  evicted = weigh(*entry);
}

ConstraintCache::Entries ConstraintCache::weigh(Entry& entry) {
  GUIDEWAY_DCHECK(entry.settled && entry.in_recent && entry.bytes <= bytes_);
  bytes_ -= entry.bytes;
  entry.bytes = entry.key.size() + entry.constraint->impl()->weight();
  bytes_ += entry.bytes;
  // One that can never fit is evicted first, so that it does not push out all the others.
  if (entry.bytes > max_bytes_) recent_.splice(recent_.end(), recent_, *entry.in_recent);
  return evict();
}

ConstraintCache::Entries ConstraintCache::evict() {
  Entries evicted;
  while (recent_.size() > max_entries_ || bytes_ > max_bytes_) {
    const std::shared_ptr<Entry>& oldest = recent_.back();
    oldest->in_recent.reset();
    bytes_ -= oldest->bytes;
    entries_.erase(oldest);
    evicted.splice(evicted.end(), recent_, std::prev(recent_.end()));
  }
  return evicted;
}

}  // namespace guideway

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/mutex.h"

namespace guideway {

// A sequence as a key, or as part of one. It borrows its elements until a Memo keeps it.
template <typename T>
struct SpanKey {
  std::span<const T> items;

  bool operator==(const SpanKey& other) const { return std::ranges::equal(items, other.items); }
  std::uint64_t hash() const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    if constexpr (std::is_integral_v<T> && sizeof(T) < sizeof(std::uint64_t)) {
      // Several narrow items at a time.
      return hash_of(
          std::string_view(reinterpret_cast<const char*>(items.data()), items.size_bytes()));
    } else {
      std::uint64_t hash = items.size();
      for (const T& item : items) hash = hash_mix(hash, item);
      return hash;
    }
  }
  void keep(Arena& arena) { items = arena.copy(items); }
};

// The results of a function, kept in an arena, where they never move.
//
// A key is anything that hash_of() takes and that has ==. If it, or a member of it when it is a
// tuple, borrows memory, it has a keep(Arena&) that copies that to the arena.
//
// find() takes no lock and may run beside one writer. Writers use the arena, so they hold whichever
// lock guards it. The first value stored for a key stays: threads that race, and a function that
// comes back to its own key, all get that one.
template <typename Key, typename Value>
class Memo {
 public:
  explicit Memo(Arena& arena) : arena_(arena), entries_(arena) {}

  // Null if there is no value yet.
  const Value* find(const Key& key) const { return find(hash_of(key), key); }

  // The caller holds the arena's lock.
  const Value& insert(const Key& key, Value value) {
    return insert(hash_of(key), key, std::move(value));
  }

  // find(), or else insert(compute()). The caller holds the arena's lock. compute() may use the
  // memo too, and if it throws nothing is stored.
  template <typename Compute>
  const Value& get(const Key& key, Compute&& compute) {
    const std::uint64_t hash = hash_of(key);
    const Value* known = find(hash, key);
    return known != nullptr ? *known : insert(hash, key, compute());
  }

  // The same for a caller that does not hold the arena's lock. On a miss it takes that lock, and
  // runs compute() under it.
  template <typename Lockable, typename Compute>
  const Value& get(Lockable& mutex, const Key& key, Compute&& compute) GUIDEWAY_EXCLUDES(mutex) {
    if (const Value* known = find(key)) return *known;
    const MutexLock lock(mutex);
    return get(key, compute);
  }

  // As the last, but compute() runs without the lock, so it may be slow or call other layers.
  // Threads that miss at the same time each run it, and all get the first result to be stored.
  template <typename Lockable, typename Compute>
  const Value& get_concurrently(Lockable& mutex, const Key& key, Compute&& compute)
      GUIDEWAY_EXCLUDES(mutex) {
    const std::uint64_t hash = hash_of(key);
    if (const Value* known = find(hash, key)) return *known;
    Value value = compute();
    const MutexLock lock(mutex);
    return insert(hash, key, std::move(value));
  }

 private:
  struct Entry {
    Key key;
    Value value;
  };

  const Value* find(std::uint64_t hash, const Key& key) const {
    const Entry* entry = entries_.find(hash, [&](const Entry& known) { return known.key == key; });
    return entry != nullptr ? &entry->value : nullptr;
  }

  const Value& insert(std::uint64_t hash, Key key, Value value) {
    if (const Value* known = find(hash, key)) return *known;
    keep(key);
    return entries_.insert(hash, arena_.make<Entry>(std::move(key), std::move(value)))->value;
  }

  template <typename Part>
  void keep(Part& part) {
    if constexpr (requires { part.keep(arena_); }) {
      part.keep(arena_);
    } else if constexpr (requires { std::tuple_size<Part>::value; }) {
      std::apply([&](auto&... members) { (keep(members), ...); }, part);
    }
  }

  Arena& arena_;
  InternTable<const Entry> entries_;
};

}  // namespace guideway

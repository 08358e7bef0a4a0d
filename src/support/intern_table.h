#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/arena.h"
#include "support/check.h"

namespace guideway {

// A grow-only hash set of pointers into an arena, for objects that hold their own key. Interning
// keeps one copy of each value, so that equal values are equal pointers. For the results of a
// function, use Memo (support/memo.h), which is built on this.
//
// find() takes no lock and may run beside one insert(), which it may then miss. The owner
// serialises inserts with its other use of the arena. The reads are safe because:
//  - A slot is written once, and its pointer is stored last, with release order. A reader that sees
//    the pointer sees the hash and the whole item.
//  - A larger table is filled before it is published, and the old one is never freed or reused.
//  - At most half the slots are in use, so every probe ends.
//
// A table may be in *shards*, by the first bits of the hash, which each grow on their own.
template <typename T, std::size_t Shards = 1>
class InternTable {
 public:
  explicit InternTable(Arena& arena) : arena_(arena) {}

  // The item with this hash for which matches(item) holds, or null.
  template <typename Matches>
  T* find(std::uint64_t hash, Matches&& matches) const {
    const Slots* slots = shards_[shard_of(hash)].slots.load(std::memory_order_acquire);
    if (slots == nullptr) return nullptr;
    for (std::size_t i = hash;; ++i) {
      const Slot& slot = (*slots)[i & (slots->size() - 1)];
      T* item = slot.item.load(std::memory_order_acquire);
      if (item == nullptr || (slot.hash == hash && matches(*item))) return item;
    }
  }

  // Publishes an item that is not in the table yet.
  T* insert(std::uint64_t hash, T* item) {
    GUIDEWAY_DCHECK(item != nullptr);
    Shard& shard = shards_[shard_of(hash)];
    const Slots* slots = shard.slots.load(std::memory_order_relaxed);
    if (slots == nullptr || 2 * shard.size >= slots->size()) {
      slots = grow(slots);
      shard.slots.store(slots, std::memory_order_release);
    }
    put(*slots, hash, item);
    ++shard.size;
    return item;
  }

  // find(), or else insert(make()). make() may insert other items, but not this one, and must not
  // release the lock.
  template <typename Matches, typename Make>
  T* intern(std::uint64_t hash, Matches&& matches, Make&& make) {
    T* item = find(hash, matches);
    return item != nullptr ? item : insert(hash, make());
  }

  std::size_t size() const {
    std::size_t total = 0;
    for (const Shard& shard : shards_) total += shard.size;
    return total;
  }

 private:
  struct Slot {
    std::atomic<T*> item;
    std::uint64_t hash;
  };
  using Slots = std::span<Slot>;

  struct Shard {
    std::atomic<const Slots*> slots = nullptr;
    std::size_t size = 0;
  };

  static std::size_t shard_of(std::uint64_t hash) { return (hash >> 48) % Shards; }

  static void put(Slots slots, std::uint64_t hash, T* item) {
    for (std::size_t i = hash;; ++i) {
      Slot& slot = slots[i & (slots.size() - 1)];
      if (slot.item.load(std::memory_order_relaxed) == nullptr) {
        slot.hash = hash;
        slot.item.store(item, std::memory_order_release);
        return;
      }
    }
  }

  // The old slots stay in the arena, since a reader may still be in them.
  const Slots* grow(const Slots* old) {
    std::size_t size = 32;
    if (old != nullptr) size = old->size() * (old->size() < 4096 ? 4 : 2);
    const Slots* grown = arena_.make<Slots>(arena_.array<Slot>(size));
    for (const Slot& slot : old != nullptr ? *old : Slots()) {
      if (T* item = slot.item.load(std::memory_order_relaxed)) put(*grown, slot.hash, item);
    }
    return grown;
  }

  Arena& arena_;
  std::array<Shard, Shards> shards_ = {};
};

// For a table that all constraints share. To grow it all at once would hold up their steps.
template <typename T>
using SharedInternTable = InternTable<T, 32>;

}  // namespace guideway

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/hash.h"

namespace guideway {

// A map from a few words to a number, for work that is over in a moment and done often. Clearing it
// costs nothing and keeps its memory.
template <std::size_t Words>
class ScratchMap {
 public:
  using Key = std::array<std::uint64_t, Words>;

  void clear() {
    ++stamp_;
    size_ = 0;
  }

  // The key's number, and whether it is new. A new key takes `value`.
  std::pair<std::uint32_t, bool> emplace(const Key& key, std::uint32_t value) {
    if (2 * size_ >= slots_.size()) grow();
    Slot& slot = slot_for(key);
    if (slot.stamp == stamp_) return {slot.value, false};
    slot = {key, stamp_, value};
    ++size_;
    return {value, true};
  }

  // Whether the key is new.
  bool insert(const Key& key) { return emplace(key, 0).second; }

 private:
  struct Slot {
    Key key;
    std::uint64_t stamp;
    std::uint32_t value;
  };

  Slot& slot_for(const Key& key) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) hash = hash_mix(hash, word);
    for (;; ++hash) {
      Slot& slot = slots_[hash & (slots_.size() - 1)];
      if (slot.stamp != stamp_ || slot.key == key) return slot;
    }
  }

  void grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 64 : 2 * slots_.size()));
    for (const Slot& slot : old) {
      if (slot.stamp == stamp_) slot_for(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
  std::uint64_t stamp_ = 1;
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace guideway

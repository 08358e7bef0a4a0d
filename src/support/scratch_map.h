#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/hash.h"

namespace guideway {

// A map from a few words to a number, for work that is over in a moment and done often. Clearing it
// costs nothing. It keeps its memory but starts small again, so as to stay in the processor's
// cache.
template <std::size_t Words>
class ScratchMap {
 public:
  using Key = std::array<std::uint64_t, Words>;

  void clear() {
    ++stamp_;
    size_ = 0;
    in_use_ = std::min(in_use_, kFewest);
  }

  // The key's number, and whether it is new. A new key takes `value`.
  std::pair<std::uint32_t, bool> emplace(const Key& key, std::uint32_t value) {
    if (2 * size_ >= in_use_) grow();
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
      Slot& slot = slots_[hash & (in_use_ - 1)];
      if (slot.stamp != stamp_ || slot.key == key) return slot;
    }
  }

  void grow() {
    moving_.clear();
    for (const Slot& slot : std::span(slots_).first(in_use_)) {
      if (slot.stamp == stamp_) moving_.push_back(slot);
    }
    const std::size_t wanted = std::max(kFewest, 4 * in_use_);
    slots_.resize(std::max(slots_.size(), wanted));
    in_use_ = wanted;
    ++stamp_;
    for (const Slot& slot : moving_) slot_for(slot.key) = {slot.key, stamp_, slot.value};
  }

  static constexpr std::size_t kFewest = 128;

  std::vector<Slot> slots_;
  std::vector<Slot> moving_;
  std::size_t in_use_ = 0;  // The first so many slots, a power of two.
  std::size_t size_ = 0;
  std::uint64_t stamp_ = 1;
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace guideway

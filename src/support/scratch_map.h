#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/hash.h"
#include "support/metered.h"

namespace guideway {

// Numbers keys of a few words in the order in which they come, for work that is over in a moment
// and done often. Clearing it costs nothing. It keeps its memory but starts small again, so as to
// stay in the processor's cache.
template <std::size_t Words>
class ScratchMap {
 public:
  using Key = std::array<std::uint64_t, Words>;

  void clear() {
    keys_.clear();
    slots_.clear();
  }

  // The key's number, and whether it is new.
  std::pair<std::uint32_t, bool> number(const Key& key) {
    const auto size = static_cast<std::uint32_t>(keys_.size());
    if (size >= kFewestHashed) return number_by_hash(key);
    for (std::uint32_t i = 0; i < size; ++i) {
      if (same(keys_[i], key)) return {i, false};
    }
    append(key);
    return {size, true};
  }

  // Whether the key is new.
  bool insert(const Key& key) { return number(key).second; }

 private:
  static constexpr std::size_t kFewestHashed = 12;

  static bool same(const Key& a, const Key& b) {
    std::uint64_t difference = 0;
    for (std::size_t i = 0; i < Words; ++i) difference |= a[i] ^ b[i];
    return difference == 0;
  }

  // Word by word: to copy whole a key that was only just put together stalls the processor.
  void append(const Key& key) {
    Key& copy = keys_.emplace_back();
    for (std::size_t i = 0; i < Words; ++i) copy[i] = key[i];
  }

  std::pair<std::uint32_t, bool> number_by_hash(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) {
      slots_.assign(std::bit_ceil(8 * keys_.size()), 0);
      for (std::uint32_t i = 0; i < keys_.size(); ++i) slot_for(keys_[i]) = i + 1;
    }
    std::uint32_t& slot = slot_for(key);
    if (slot != 0) return {slot - 1, false};
    append(key);
    slot = static_cast<std::uint32_t>(keys_.size());
    return {slot - 1, true};
  }

  std::uint32_t& slot_for(const Key& key) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) hash = hash_mix(hash, word);
    for (;; ++hash) {
      std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == 0 || same(keys_[slot - 1], key)) return slot;
    }
  }

  MeteredVector<Key> keys_;
  MeteredVector<std::uint32_t> slots_;  // Each is a key's number plus one, or zero.
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace guideway

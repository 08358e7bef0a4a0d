#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "support/hash.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway {

// A key of a few machine words, such as address_of() some objects.
template <std::size_t Count>
using Ids = std::array<std::uint64_t, Count>;

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// An open-addressed set for the working memory of one thread. It numbers its keys from zero in the
// order in which they come, so with a vector beside it, it is a map. A key is anything that
// hash_of() takes and that has ==.
//
// Clearing it costs nothing. It keeps its memory but starts small again, so as to stay in the
// processor's cache. Adding a key may throw limit_exceeded, and then leaves the set as it was.
template <typename Key>
class FlatSet {
 public:
  void clear() {
    keys_.clear();
    slots_.clear();
  }

  // Makes room for so many keys at once, which is quicker than growing to them.
  void reserve(std::size_t count) {
    keys_.reserve(count);
    if (count > kFewestHashed && 2 * count > slots_.size()) rehash(4 * count);
  }

  std::size_t size() const { return keys_.size(); }
  const Key& operator[](std::uint32_t number) const { return keys_[number]; }

  // The key's number, and whether it is new.
  std::pair<std::uint32_t, bool> number(const Key& key) {
    const auto size = static_cast<std::uint32_t>(keys_.size());
    if (size >= kFewestHashed || !slots_.empty()) return number_by_hash(key);
    for (std::uint32_t i = 0; i < size; ++i) {
      if (same(keys_[i], key)) return {i, false};
    }
    append(key);
    return {size, true};
  }

  // Whether the key is new.
  bool insert(const Key& key) { return number(key).second; }

  // The key's number, if it is in the set.
  std::optional<std::uint32_t> find(const Key& key) const {
    if (!slots_.empty()) {
      const std::uint32_t slot = slots_[slot_for(key, hash_mix(0, key))];
      return slot != 0 ? std::optional(slot - 1) : std::nullopt;
    }
    for (std::uint32_t i = 0; i < keys_.size(); ++i) {
      if (same(keys_[i], key)) return i;
    }
    return std::nullopt;
  }

 private:
  // Fewer keys than this are searched in turn.
  static constexpr std::size_t kFewestHashed = 12;
  // With at most half the slots in use, only keys chosen to collide lie this far from their own.
  static constexpr std::size_t kLongProbe = 128;

  template <typename Any>
  static bool same(const Any& a, const Any& b) {
    return a == b;
  }
  template <std::size_t Count>
  static bool same(const Ids<Count>& a, const Ids<Count>& b) {
    std::uint64_t difference = 0;
    for (std::size_t i = 0; i < Count; ++i) difference |= a[i] ^ b[i];
    return difference == 0;
  }

  template <typename Any>
  void append(const Any& key) {
    keys_.push_back(key);
  }
  // Word by word: to copy whole a key that was only just put together stalls the processor.
  template <std::size_t Count>
  void append(const Ids<Count>& key) {
    Key& copy = keys_.emplace_back();
    for (std::size_t i = 0; i < Count; ++i) copy[i] = key[i];
  }

  void rehash(std::size_t least_slots) {
    slots_.assign(std::bit_ceil(least_slots), 0);
    for (std::uint32_t i = 0; i < keys_.size(); ++i) {
      slots_[slot_for(keys_[i], hash_mix(0, keys_[i]))] = i + 1;
    }
  }

  std::pair<std::uint32_t, bool> number_by_hash(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) rehash(8 * keys_.size());
    const std::uint64_t hash = hash_mix(0, key);
    const std::size_t index = slot_for(key, hash);
    const std::size_t probes = (index - hash) & (slots_.size() - 1);
    if (probes > kLongProbe) [[unlikely]] {
      spend(probes);
    }
    std::uint32_t& slot = slots_[index];
    if (slot != 0) return {slot - 1, false};
    append(key);
    slot = static_cast<std::uint32_t>(keys_.size());
    return {slot - 1, true};
  }

  // Where the key is, or else the empty slot for it.
  std::size_t slot_for(const Key& key, std::uint64_t hash) const {
    for (;; ++hash) {
      const std::size_t i = hash & (slots_.size() - 1);
      if (slots_[i] == 0 || same(keys_[slots_[i] - 1], key)) return i;
    }
  }

  MeteredVector<Key> keys_;
  MeteredVector<std::uint32_t> slots_;  // Each is a key's number plus one, or zero.
};

}  // namespace guideway

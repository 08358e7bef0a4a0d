#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include "guideway/token.h"
#include "index/trie.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/prefetch.h"

namespace guideway::index {

// What remains of some tokens after their first bytes: one node of the vocabulary's trie, or an
// interned union of several. The default value holds no token.
class TrieCursor {
 public:
  constexpr TrieCursor() = default;

  explicit operator bool() const { return id_ != 0; }
  // The top bit is never set.
  std::uint64_t id() const { return id_; }
  static TrieCursor with_id(std::uint64_t id) { return TrieCursor(id); }
  auto operator<=>(const TrieCursor&) const = default;

 private:
  friend class TrieCursors;
  constexpr explicit TrieCursor(std::uint64_t id) : id_(id) {}

  std::uint64_t id_ = 0;  // Odd for a node, else the address of a Union.
};

// Makes and reads places. Any number of threads may use it at once.
class TrieCursors {
 public:
  TrieCursors(const Trie& trie, MemoryGauge* gauge) : trie_(trie), arena_(gauge) {}

  static constexpr TrieCursor at_node(NodeId node) {
    return TrieCursor(2 * std::uint64_t{node} + 1);
  }
  static bool is_node(TrieCursor place) { return (place.id_ & 1) != 0; }
  static NodeId node_of(TrieCursor place) { return place.id_ / 2; }

  // The place just before these nodes, which are distinct: its children are made of them.
  TrieCursor before(std::span<const NodeId> nodes);

  TrieCursor child(TrieCursor place, std::uint8_t byte) {
    const std::span<const std::uint8_t> bytes = child_bytes(place);
    const std::size_t index = position_of(bytes, byte);
    if (index == bytes.size()) return {};
    if (is_node(place)) return at_node(trie_.node(node_of(place)).first_child + index);
    const TrieCursor known = union_of(place).children[index].load(std::memory_order_acquire);
    return known ? known : merge_child(union_of(place), index);
  }

  std::span<const std::uint8_t> child_bytes(TrieCursor place) const {
    if (is_node(place)) return trie_.labels(trie_.node(node_of(place)));
    return place ? union_of(place).bytes : std::span<const std::uint8_t>();
  }

  // Says that the place is about to be read.
  void prefetch(TrieCursor place) const {
    if (is_node(place)) prefetch_to_read(&trie_.node(node_of(place)));
  }

  std::span<const TokenId> tokens_at(TrieCursor place) const {
    if (is_node(place)) return trie_.tokens(trie_.own(trie_.node(node_of(place))));
    return place ? union_of(place).tokens : std::span<const TokenId>();
  }

  // The nodes that make up one child of a union, by its position in child_bytes().
  static std::span<const NodeId> branch(TrieCursor place, std::size_t index) {
    return union_of(place).branch(index);
  }

 private:
  struct Union {
    std::span<const std::uint8_t> bytes;
    std::atomic<TrieCursor>* children;  // One for each byte; empty until it is merged.
    std::span<const TokenId> tokens;
    const NodeId* nodes;          // One byte further on, in the order of that byte.
    const std::uint32_t* starts;  // Where each byte's nodes start, and the last end.

    std::span<const NodeId> branch(std::size_t index) const {
      return {nodes + starts[index], nodes + starts[index + 1]};
    }
  };
  struct KnownUnion {
    std::span<const NodeId> nodes;
    bool before;  // It lies before the nodes, and not at them.
    const Union* made;
  };

  static const Union& union_of(TrieCursor place) {
    return *reinterpret_cast<const Union*>(place.id_);  // NOLINT(performance-no-int-to-ptr)
  }

  static std::size_t position_of(std::span<const std::uint8_t> bytes, std::uint8_t byte) {
    if (bytes.size() > byte && bytes[byte] == byte) return byte;
    if (bytes.empty()) return 0;
    const void* found = std::memchr(bytes.data(), byte, bytes.size());
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - bytes.data() : bytes.size();
  }

  TrieCursor merge_child(const Union& parent, std::size_t index);
  TrieCursor intern(std::span<const NodeId> nodes, bool before);
  // Needs the lock.
  const Union* make_union(std::span<const NodeId> next_nodes, std::span<const TokenId> tokens);

  const Trie& trie_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const KnownUnion> unions_{arena_};
};

}  // namespace guideway::index

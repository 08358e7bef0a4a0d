#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "guideway/token.h"
#include "index/trie.h"
#include "support/arena.h"
#include "support/check.h"
#include "support/memo.h"
#include "support/mutex.h"
#include "support/prefetch.h"

namespace guideway::index {

// A set of tokens of which some first bytes have been read: one node of the vocabulary's trie, or
// an interned union of several nodes. A union behaves as a node does, with a child for each byte
// that may come next. The default value holds no token. A cursor is valid as long as its Index.
class TrieCursor {
 public:
  constexpr TrieCursor() = default;

  explicit operator bool() const { return id_ != 0; }
  // The top bit is never set.
  std::uint64_t id() const { return id_; }
  static TrieCursor with_id(std::uint64_t id) { return TrieCursor(id); }
  auto operator<=>(const TrieCursor&) const = default;
  std::uint64_t hash() const { return id_; }

 private:
  friend class TrieCursors;
  constexpr explicit TrieCursor(std::uint64_t id) : id_(id) {}

  std::uint64_t id_ = 0;  // Odd for a node, else the address of a Union.
};

// Makes and reads cursors. Any number of threads may use it at once.
class TrieCursors {
 public:
  TrieCursors(const Trie& trie, MemoryGauge* gauge) : trie_(trie), arena_(gauge) {}

  static constexpr TrieCursor at_node(NodeId node) {
    return TrieCursor(2 * std::uint64_t{node} + 1);
  }
  static bool is_node(TrieCursor cursor) { return (cursor.id_ & 1) != 0; }
  static NodeId node_of(TrieCursor cursor) { return cursor.id_ / 2; }

  // The cursor one byte before these nodes, which are distinct: its children are made of them.
  TrieCursor before(std::span<const NodeId> nodes);

  TrieCursor child(TrieCursor cursor, std::uint8_t byte) {
    const std::span<const std::uint8_t> bytes = child_bytes(cursor);
    const std::size_t index = index_of(bytes, byte);
    return index < bytes.size() ? child_at(cursor, index) : TrieCursor();
  }

  // The child for the byte at this index of child_bytes().
  TrieCursor child_at(TrieCursor cursor, std::size_t index) {
    GUIDEWAY_DCHECK(index < child_bytes(cursor).size());
    if (is_node(cursor)) return at_node(trie_.node(node_of(cursor)).first_child + index);
    const TrieCursor known = union_of(cursor).children[index].load(std::memory_order_acquire);
    return known ? known : merge_child(union_of(cursor), index);
  }

  std::span<const std::uint8_t> child_bytes(TrieCursor cursor) const {
    if (is_node(cursor)) return trie_.labels(trie_.node(node_of(cursor)));
    return cursor ? union_of(cursor).bytes : std::span<const std::uint8_t>();
  }

  // Says that the cursor is about to be read.
  void prefetch(TrieCursor cursor) const {
    if (is_node(cursor)) prefetch_to_read(&trie_.node(node_of(cursor)));
  }

  std::span<const TokenId> tokens_at(TrieCursor cursor) const {
    if (is_node(cursor)) return trie_.tokens(trie_.own(trie_.node(node_of(cursor))));
    return cursor ? union_of(cursor).tokens : std::span<const TokenId>();
  }

  // The nodes that make up one child of a union, by its index in child_bytes().
  static std::span<const NodeId> branch(TrieCursor cursor, std::size_t index) {
    return union_of(cursor).branch(index);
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

  static const Union& union_of(TrieCursor cursor) {
    return *reinterpret_cast<const Union*>(cursor.id_);  // NOLINT(performance-no-int-to-ptr)
  }

  TrieCursor merge_child(const Union& parent, std::size_t index);
  TrieCursor intern(std::span<const NodeId> nodes, bool before);
  Union make_union(std::span<const NodeId> next_nodes, std::span<const TokenId> tokens)
      GUIDEWAY_REQUIRES(mutex_);

  const Trie& trie_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  // By their nodes, and by whether the union lies just before those nodes or at them.
  Memo<std::pair<SpanKey<NodeId>, bool>, Union> unions_{arena_};
};

}  // namespace guideway::index

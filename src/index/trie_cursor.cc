#include "index/trie_cursor.h"

#include <algorithm>
#include <array>

#include "support/work.h"

namespace guideway::index {

TrieCursor TrieCursors::before(std::span<const NodeId> nodes) {
  return nodes.empty() ? TrieCursor() : intern(nodes, true);
}

TrieCursor TrieCursors::merge_child(const Union& parent, std::size_t index) {
  const std::span<const NodeId> nodes = parent.branch(index);
  const TrieCursor child = nodes.size() == 1 ? at_node(nodes.front()) : intern(nodes, false);
  parent.children[index].store(child, std::memory_order_release);
  return child;
}

TrieCursor TrieCursors::intern(std::span<const NodeId> nodes, bool before) {
  const Union& made = unions_.get_concurrently(mutex_, {{nodes}, before}, [&] {
    spend(1 + nodes.size() / 4);
    std::vector<NodeId> children;
    std::vector<TokenId> tokens;
    for (const NodeId id : before ? std::span<const NodeId>() : nodes) {
      const Trie::Node& node = trie_.node(id);
      for (NodeId i = 0; i < node.children; ++i) children.push_back(node.first_child + i);
      for (const TokenId token : trie_.tokens(trie_.own(node))) tokens.push_back(token);
    }
    const MutexLock lock(mutex_);
    return make_union(before ? nodes : children, tokens);
  });
  static_assert(alignof(Union) % 2 == 0);
  return TrieCursor(reinterpret_cast<std::uintptr_t>(&made));
}

// Sorts the nodes by their bytes, with a counting sort.
TrieCursors::Union TrieCursors::make_union(std::span<const NodeId> next_nodes,
                                           std::span<const TokenId> tokens) {
  std::array<std::uint32_t, 256> offsets{};
  std::size_t branches = 0;
  for (const NodeId id : next_nodes) branches += offsets[trie_.label(id)]++ == 0;

  const auto bytes = arena_.array<std::uint8_t>(branches);
  const auto starts = arena_.array<std::uint32_t>(branches + 1);
  for (std::size_t byte = 0, index = 0; index < branches; ++byte) {
    if (offsets[byte] == 0) continue;
    bytes[index] = byte;
    starts[index + 1] = starts[index] + offsets[byte];
    offsets[byte] = starts[index++];
  }
  const auto sorted = arena_.array<NodeId>(next_nodes.size());
  for (const NodeId id : next_nodes) sorted[offsets[trie_.label(id)]++] = id;
  return {bytes, arena_.array<std::atomic<TrieCursor>>(branches).data(), arena_.copy(tokens),
          sorted.data(), starts.data()};
}

}  // namespace guideway::index

#include "index/trie_cursor.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/hash.h"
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
  const std::string_view key(reinterpret_cast<const char*>(nodes.data()), nodes.size_bytes());
  const std::uint64_t hash = hash_of(key, before);
  const auto matches = [&](const KnownUnion& known) {
    return known.before == before && std::ranges::equal(known.nodes, nodes);
  };
  const KnownUnion* known = unions_.find(hash, matches);
  if (known == nullptr) {
    spend(1 + nodes.size() / 4);
    std::vector<NodeId> children;
    std::vector<TokenId> tokens;
    for (const NodeId id : before ? std::span<const NodeId>() : nodes) {
      const Trie::Node& node = trie_.node(id);
      for (NodeId i = 0; i < node.children; ++i) children.push_back(node.first_child + i);
      for (const TokenId token : trie_.tokens(trie_.own(node))) tokens.push_back(token);
    }
    const std::lock_guard lock(mutex_);
    known = unions_.intern(hash, matches, [&] {
      const Union* made = make_union(before ? nodes : children, tokens);
      return arena_.make<KnownUnion>(arena_.copy(nodes), before, made);
    });
  }
  return TrieCursor(reinterpret_cast<std::uintptr_t>(known->made));
}

const TrieCursors::Union* TrieCursors::make_union(std::span<const NodeId> next_nodes,
                                                  std::span<const TokenId> tokens) {
  std::array<std::uint32_t, 256> cursors{};
  std::size_t branches = 0;
  for (const NodeId id : next_nodes) branches += cursors[trie_.label(id)]++ == 0;

  const auto bytes = arena_.array<std::uint8_t>(branches);
  const auto starts = arena_.array<std::uint32_t>(branches + 1);
  for (std::size_t byte = 0, index = 0; index < branches; ++byte) {
    if (cursors[byte] == 0) continue;
    bytes[index] = byte;
    starts[index + 1] = starts[index] + cursors[byte];
    cursors[byte] = starts[index++];
  }
  const auto sorted = arena_.array<NodeId>(next_nodes.size());
  for (const NodeId id : next_nodes) sorted[cursors[trie_.label(id)]++] = id;
  return arena_.make<Union>(bytes, arena_.array<std::atomic<TrieCursor>>(branches).data(),
                            arena_.copy(tokens), sorted.data(), starts.data());
}

}  // namespace guideway::index

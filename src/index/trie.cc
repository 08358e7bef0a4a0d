#include "index/trie.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "support/text.h"
#include "terminal/position.h"

namespace guideway::index {
namespace {

// A token being sorted, with some of its bytes at hand.
struct Item {
  std::array<std::uint8_t, 16> window;
  TokenId id;
  std::uint32_t size;

  void load(std::string_view bytes) {
    bytes.copy(reinterpret_cast<char*>(window.data()), window.size());
  }

  // 0 if the token ends at this offset, else one more than its byte there.
  unsigned key(std::uint32_t offset) const {
    return offset == size ? 0 : window[offset % window.size()] + 1;
  }
};

// What is known of the bytes that lead to a node.
struct Path {
  terminal::Position position;
  Classes tail = 0;  // Of its complete characters.
  std::uint32_t bytes = 0;
  std::uint8_t depth = 0;
  CharClass last = kExempt;

  void extend(std::uint8_t byte) {
    ++bytes;
    if (position.digits == 0 && depth < kAnyLength) ++depth;
    if (last == kMalformed) return;
    last = read(byte);
    if (depth == 1 && last != kMalformed) last = kExempt;
    if (position.digits == 0) tail |= bit(last);
  }

 private:
  CharClass read(std::uint8_t byte) {
    if (byte < kAsciiClasses.size() && position.digits == 0) return kAsciiClasses[byte];
    const auto next = terminal::advance(terminal::Spelling::utf8, position, byte);
    position = next.value_or(terminal::Position());
    return next ? wide_class(next->first, next->last) : CharClass{kMalformed};
  }
};

}  // namespace

// Sorts the tokens a byte at a time from the front, making each node as its tokens come together.
class Trie::Builder {
 public:
  Builder(Trie& trie, const Vocabulary& vocabulary) : trie_(trie), vocabulary_(vocabulary) {}

  void build() {
    collect();
    add_node(0, {0, static_cast<std::uint32_t>(items_.size())});
    pending_.push_back({kRoot, Path()});
    while (!pending_.empty()) {
      const Task task = pending_.back();
      pending_.pop_back();
      expand(task.node, task.path);
    }
    summarise();
  }

 private:
  struct Task {
    NodeId node;
    Path path;
  };

  void collect() {
    const std::size_t count = vocabulary_.size();
    items_.reserve(count);
    std::size_t total_bytes = 0;
    for (TokenId id = 0; static_cast<std::size_t>(id) < count; ++id) {
      const std::string_view bytes = vocabulary_.token_bytes(id);
      if (bytes.empty()) continue;
      Item& item = items_.emplace_back();
      item.id = id;
      item.size = bytes.size();
      item.load(bytes);
      total_bytes += item.size;
      trie_.horizon_ = std::max(trie_.horizon_, item.size);
    }
    // Real vocabularies have two or three nodes for each token.
    const std::size_t expected_nodes = 1 + std::min(total_bytes, 3 * items_.size());
    trie_.nodes_.reserve(expected_nodes);
    trie_.labels_.reserve(expected_nodes);
    trie_.tokens_.resize(items_.size());
    trie_.tail_classes_.resize(items_.size());
    trie_.lengths_.resize(items_.size());
  }

  NodeId add_node(std::uint8_t label, Run run) {
    trie_.nodes_.emplace_back().run = run;
    trie_.labels_.push_back(label);
    return trie_.labels_.size() - 1;
  }

  // Completes a node, given where its own tokens end and the children that were added last.
  void describe(NodeId id, const Path& path, std::uint32_t own_end, NodeId first_child) {
    Node& node = trie_.nodes_[id];
    for (std::uint32_t rank = node.run.begin; rank < own_end; ++rank) {
      trie_.tokens_[rank] = items_[rank].id;
      trie_.tail_classes_[rank] = path.tail | bit(path.last);
      trie_.lengths_[rank] = path.depth;
    }
    if (path.position.digits == 0 || own_end > node.run.begin) node.char_class = path.last;
    node.first_child = first_child;
    node.children = trie_.labels_.size() - first_child;
    node.pending = path.position.digits;
    node.depth = path.depth;
  }

  void expand(NodeId id, const Path& path) {
    const Run run = trie_.nodes_[id].run;
    const std::span<Item> items(items_.data() + run.begin, run.size());
    move_windows(items, path.bytes);
    sort_by_key(items, path.bytes);

    std::uint32_t own_end = run.begin;
    while (own_end < run.end && items_[own_end].size == path.bytes) ++own_end;
    const NodeId first_child = trie_.labels_.size();
    for (std::uint32_t rank = own_end; rank < run.end;) {
      const std::uint32_t begin = rank;
      const unsigned key = items_[rank].key(path.bytes);
      while (++rank < run.end && items_[rank].key(path.bytes) == key) continue;
      add_node(key - 1, {begin, rank});
    }
    describe(id, path, own_end, first_child);

    for (NodeId child = first_child, end = trie_.labels_.size(); child < end; ++child) {
      Path longer = path;
      longer.extend(trie_.labels_[child]);
      if (trie_.nodes_[child].run.size() == 1) {
        spell_out(child, longer);
      } else {
        pending_.push_back({child, longer});
      }
    }
  }

  // What expand() would make of a node with one token, and of all beneath it.
  void spell_out(NodeId id, Path& path) {
    const Run run = trie_.nodes_[id].run;
    Item& item = items_[run.begin];
    while (path.bytes < item.size) {
      move_windows({&item, 1}, path.bytes);
      const std::uint8_t byte = item.key(path.bytes) - 1;
      const NodeId child = add_node(byte, run);
      describe(std::exchange(id, child), path, run.begin, child);
      path.extend(byte);
    }
    describe(id, path, run.end, trie_.labels_.size());
  }

  void move_windows(std::span<Item> items, std::uint32_t offset) const {
    if (offset == 0 || offset % sizeof(Item::window) != 0) return;
    for (Item& item : items) item.load(vocabulary_.token_bytes(item.id).substr(offset));
  }

  // Stable, so that tokens with the same bytes stay in the order of their ids.
  void sort_by_key(std::span<Item> items, std::uint32_t offset) {
    constexpr std::size_t kFewestToCount = 32;
    if (items.size() < kFewestToCount) {
      for (std::size_t i = 1; i < items.size(); ++i) {
        const Item item = items[i];
        std::size_t j = i;
        for (; j > 0 && items[j - 1].key(offset) > item.key(offset); --j) items[j] = items[j - 1];
        items[j] = item;
      }
      return;
    }
    std::array<std::uint32_t, 258> starts{};
    for (const Item& item : items) ++starts[item.key(offset) + 1];
    for (std::size_t key = 1; key < starts.size(); ++key) starts[key] += starts[key - 1];
    spare_.assign(items.begin(), items.end());
    for (const Item& item : spare_) items[starts[item.key(offset)]++] = item;
  }

  // Children come after their parents.
  void summarise() {
    trie_.skips_.resize(trie_.nodes_.size());
    Skips skips{};
    const auto count_if = [](bool counts, std::uint8_t so_far) -> std::uint8_t {
      return counts ? std::min(so_far + 1, 255) : 0;
    };
    for (NodeId id = trie_.nodes_.size(); id-- > 0;) {
      Node& node = trie_.nodes_[id];
      Classes below = 0;
      int deepest = node.depth;
      for (const Node& child : std::span(trie_.nodes_).subspan(node.first_child, node.children)) {
        below |= child.below | bit(child.char_class);
        deepest = std::max(deepest, child.depth + child.height);
      }
      node.below = below;
      node.height = deepest >= kAnyLength ? kAnyLength : deepest - node.depth;
      const Classes classes = below | bit(node.char_class);
      skips = {count_if((classes & kQuoting) == 0, skips.unquoted),
               count_if((classes & ~kWordy) == 0, skips.wordy)};
      trie_.skips_[id] = skips;
    }
  }

  Trie& trie_;
  const Vocabulary& vocabulary_;
  std::vector<Item> items_;
  std::vector<Item> spare_;
  std::vector<Task> pending_;
};

Trie::Trie(const Vocabulary& vocabulary) { Builder(*this, vocabulary).build(); }

}  // namespace guideway::index

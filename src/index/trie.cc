#include "index/trie.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/text.h"
#include "terminal/position.h"

namespace guideway::index {
namespace {

// A token being sorted, with eight of its bytes at hand.
struct Item {
  std::array<std::uint8_t, 8> window;
  TokenId id;
  std::uint32_t size;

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
    add_node(0, {0, static_cast<std::uint32_t>(items_.size())}, Path());
    pending_.push_back({kRoot, Path()});
    while (!pending_.empty()) {
      const Task task = pending_.back();
      pending_.pop_back();
      if (trie_.nodes_[task.node].run.size() == 1) {
        spell_out(task.node, task.path);
      } else {
        expand(task.node, task.path);
      }
    }
    summarise();
  }

 private:
  struct Task {
    NodeId node;
    Path path;
  };

  void collect() {
    items_.reserve(vocabulary_.size());
    std::size_t total_bytes = 0;
    for (TokenId id = 0; static_cast<std::size_t>(id) < vocabulary_.size(); ++id) {
      const auto size = static_cast<std::uint32_t>(vocabulary_.token_bytes(id).size());
      if (size > 0) items_.push_back({{}, id, size});
      total_bytes += size;
      trie_.horizon_ = std::max(trie_.horizon_, size);
    }
    // Real vocabularies have two or three nodes for each token.
    const std::size_t expected_nodes = 1 + std::min(total_bytes, 3 * items_.size());
    trie_.nodes_.reserve(expected_nodes);
    trie_.labels_.reserve(expected_nodes);
    trie_.tokens_.resize(items_.size());
    trie_.tail_classes_.resize(items_.size());
    trie_.lengths_.resize(items_.size());
  }

  void add_node(std::uint8_t label, Run run, const Path& path) {
    trie_.nodes_.push_back({0, path.last, run, 0, 0, path.position.digits, path.depth, 0});
    trie_.labels_.push_back(label);
  }

  void record(std::uint32_t rank, const Path& path) {
    trie_.tokens_[rank] = items_[rank].id;
    trie_.tail_classes_[rank] = path.tail | bit(path.last);
    trie_.lengths_[rank] = path.depth;
  }

  // What expand() would make of a node with one token, and of all beneath it.
  void spell_out(NodeId id, Path path) {
    const Run run = trie_.nodes_[id].run;
    Item& item = items_[run.begin];
    while (path.bytes < item.size) {
      if (path.bytes % sizeof(Item::window) == 0) load_windows({&item, 1}, path.bytes);
      Node& node = trie_.nodes_[id];
      if (path.position.digits > 0) node.char_class = kExempt;
      node.first_child = id = trie_.nodes_.size();
      node.children = 1;
      const std::uint8_t byte = item.key(path.bytes) - 1;
      path.extend(byte);
      add_node(byte, run, path);
    }
    record(run.begin, path);
  }

  void expand(NodeId id, const Path& path) {
    const Run run = trie_.nodes_[id].run;
    const std::span<Item> items(items_.data() + run.begin, run.size());
    if (path.bytes % sizeof(Item::window) == 0) load_windows(items, path.bytes);
    sort_by_key(items, path.bytes);

    std::uint32_t rank = run.begin;
    for (; rank < run.end && items_[rank].size == path.bytes; ++rank) record(rank, path);
    if (rank == run.begin && path.position.digits > 0) trie_.nodes_[id].char_class = kExempt;

    const auto first_child = static_cast<NodeId>(trie_.nodes_.size());
    while (rank < run.end) {
      const std::uint32_t begin = rank;
      const unsigned key = items_[rank].key(path.bytes);
      while (++rank < run.end && items_[rank].key(path.bytes) == key) continue;
      pending_.push_back({static_cast<NodeId>(trie_.nodes_.size()), path});
      pending_.back().path.extend(key - 1);
      add_node(key - 1, {begin, rank}, pending_.back().path);
    }
    trie_.nodes_[id].first_child = first_child;
    trie_.nodes_[id].children = trie_.nodes_.size() - first_child;
  }

  void load_windows(std::span<Item> items, std::uint32_t offset) const {
    for (Item& item : items) {
      const std::string_view bytes = vocabulary_.token_bytes(item.id);
      bytes.copy(reinterpret_cast<char*>(item.window.data()), item.window.size(), offset);
    }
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

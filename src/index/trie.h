#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "index/char_class.h"
#include "support/check.h"

namespace guideway::index {

using NodeId = std::uint32_t;

// Counts of characters stop here. As a limit, it allows any length.
inline constexpr std::uint8_t kAnyLength = 255;

// Consecutive tokens in the order of their bytes. A token's index in that order is its rank.
struct Run {
  std::uint32_t begin;
  std::uint32_t end;

  std::uint32_t size() const { return end - begin; }
  bool operator==(const Run&) const = default;
  std::uint64_t hash() const { return std::uint64_t{begin} << 32 | end; }
};

// Where the byte is among sorted labels, or else their number.
inline std::size_t index_of(std::span<const std::uint8_t> labels, std::uint8_t byte) {
  if (labels.size() > byte && labels[byte] == byte) return byte;
  if (labels.empty()) return 0;
  const void* found = std::memchr(labels.data(), byte, labels.size());
  return found != nullptr ? static_cast<const std::uint8_t*>(found) - labels.data() : labels.size();
}

// The bytes of a vocabulary's tokens as a trie. Siblings lie side by side, and so do the tokens of
// every subtree. It never changes.
//
// A token's tail is all but its first character. Only tails are sorted into classes: the first
// character is walked exactly, since patterns often treat it apart and so many tokens start with a
// space. Characters are counted as they start, so an unfinished one counts.
class Trie {
 public:
  static constexpr NodeId kRoot = 0;

  struct Node {
    Classes below : 58;      // The classes that the tails of its tokens have after this byte.
    Classes char_class : 6;  // Of the character that ends, or that a token leaves off, here.
    Run run;                 // Its own tokens, then its children's.
    NodeId first_child;
    std::uint16_t children : 9;
    std::uint16_t pending : 2;  // The bytes that its last character still lacks.
    std::uint8_t depth;         // The characters so far.
    std::uint8_t height;        // The most characters that follow.
  };
  static_assert(kClassCount <= 58);

  explicit Trie(const Vocabulary& vocabulary);

  const Node& node(NodeId id) const {
    GUIDEWAY_DCHECK(id < nodes_.size());
    return nodes_[id];
  }
  std::uint8_t label(NodeId id) const { return labels_[id]; }
  std::span<const std::uint8_t> labels() const { return labels_; }  // By node.
  // The labels of a node's children, in order.
  std::span<const std::uint8_t> labels(const Node& node) const {
    return {labels_.data() + node.first_child, node.children};
  }
  // kRoot if there is none.
  NodeId child(const Node& node, std::uint8_t byte) const {
    const std::size_t index = index_of(labels(node), byte);
    return index < node.children ? node.first_child + static_cast<NodeId>(index) : kRoot;
  }
  // The tokens that end at the node.
  Run own(const Node& node) const {
    return {node.run.begin, node.children == 0 ? node.run.end : nodes_[node.first_child].run.begin};
  }

  // How many nodes from this one on surely have none of these classes, here or below.
  std::uint8_t skip(NodeId id, Classes classes) const {
    if ((classes & ~kQuoting) == 0) return skips_[id].unquoted;
    return (classes & kWordy) == 0 ? skips_[id].wordy : 0;
  }

  std::size_t node_count() const { return nodes_.size(); }
  std::uint32_t token_count() const { return tokens_.size(); }
  std::span<const TokenId> tokens(Run run) const {
    GUIDEWAY_DCHECK(run.begin <= run.end && run.end <= tokens_.size());
    return {tokens_.data() + run.begin, run.size()};
  }
  // These three go by rank.
  TokenId token(std::uint32_t rank) const { return tokens_[rank]; }
  Classes tail_classes(std::uint32_t rank) const { return tail_classes_[rank]; }
  std::uint8_t length(std::uint32_t rank) const { return lengths_[rank]; }

  // The bytes of the longest token.
  std::uint32_t max_token_bytes() const { return max_token_bytes_; }

 private:
  class Builder;

  // The two cases that skip() is prepared for. Inside a JSON string, a walk under a slice looks
  // only for quotes and backslashes. Nearly all other such walks look for no letters.
  static constexpr Classes kQuoting = classes_of("\"\\");
  static constexpr Classes kWordy = kLower | kUpper | kWideGlyphs | bit(kExempt);

  // The lengths of two stretches of nodes that start at one.
  struct Skips {
    std::uint8_t unquoted;  // With no class of kQuoting.
    std::uint8_t wordy;     // With only classes of kWordy.
  };

  std::vector<Node> nodes_;
  std::vector<std::uint8_t> labels_;
  std::vector<Skips> skips_;
  std::vector<TokenId> tokens_;
  std::vector<Classes> tail_classes_;
  std::vector<std::uint8_t> lengths_;
  std::uint32_t max_token_bytes_ = 0;
};

}  // namespace guideway::index

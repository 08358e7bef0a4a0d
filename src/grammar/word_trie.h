#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

#include "support/arena.h"

namespace guideway::grammar {

// An immutable set of byte strings, as a radix tree. Keys, enum values and choices live in these,
// with their constraint, so that they never fill the shared index.
struct WordTrie {
  // The words must be sorted, distinct, at least one, and live as long as the arena.
  static const WordTrie* build(Arena& arena, std::span<const std::string_view> words);

  // The set with one more word, sharing most of its nodes. `trie` may be null. The result's words
  // have no positions.
  static const WordTrie* insert(Arena& arena, const WordTrie* trie, std::string_view word);

  std::string_view label;              // Empty at most at the root.
  std::span<const WordTrie> children;  // Sorted by their labels' first bytes.
  std::uint32_t first_word = 0;        // The sorted positions of the words here and below.
  std::uint32_t end_word = 0;
  bool ends_word = false;
};

// A position in a WordTrie. The default value is off the trie.
struct WordCursor {
  const WordTrie* node = nullptr;
  std::uint32_t offset = 0;  // How much of the node's label has been read.

  explicit operator bool() const { return node != nullptr; }
  auto operator<=>(const WordCursor&) const = default;

  bool within_label() const { return offset < node->label.size(); }
  bool at_word() const { return node->ends_word && !within_label(); }
  bool continues() const { return within_label() || !node->children.empty(); }

  WordCursor next(char byte) const {
    if (within_label()) {
      return node->label[offset] == byte ? WordCursor{node, offset + 1} : WordCursor{};
    }
    for (const WordTrie& child : node->children) {
      if (child.label.front() == byte) return {&child, 1};
    }
    return {};
  }

  // Calls visit(byte, cursor) for each byte that may follow.
  template <typename Visit>
  void for_each_next(Visit&& visit) const {
    if (within_label()) {
      visit(node->label[offset], WordCursor{node, offset + 1});
      return;
    }
    for (const WordTrie& child : node->children) visit(child.label.front(), WordCursor{&child, 1});
  }
};

}  // namespace guideway::grammar

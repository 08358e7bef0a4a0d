#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/arena.h"

namespace guideway::grammar {

// An immutable set of byte strings, as a radix tree. Keys, enum values and choices live in these,
// with their constraint, so that they never fill the shared index.
//
// A trie is its root node, and lies in an arena. It may be read without a lock. In one from
// build(), a literal's *position* is its index in sorted order, so the literals below a node are a
// range.
struct LiteralTrie {
  // The nodes below one, sorted by their labels' first bytes. A copy of a node shares them all.
  class Children {
   public:
    struct Iterator {
      const LiteralTrie* const* at;

      const LiteralTrie& operator*() const { return **at; }
      void operator++() { ++at; }
      bool operator==(const Iterator&) const = default;
    };

    Iterator begin() const { return {nodes_}; }
    Iterator end() const { return {nodes_ + size_}; }
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    const LiteralTrie& operator[](std::size_t i) const { return *nodes_[i]; }
    std::string_view first_bytes() const { return {first_bytes_, size_}; }

   private:
    friend struct LiteralTrie;

    const LiteralTrie** nodes_ = nullptr;
    char* first_bytes_ = nullptr;
    std::uint32_t size_ = 0;
  };

  // The literals must be sorted, distinct, at least one, and live as long as the arena.
  static const LiteralTrie* build(Arena& arena, std::span<const std::string_view> literals);

  // The set with one more literal, sharing most of its nodes. `trie` may be null. The result's
  // literals have no positions.
  static const LiteralTrie* insert(Arena& arena, const LiteralTrie* trie, std::string_view literal);

  // For a trie from build(): the literal at a position.
  std::string literal(std::uint32_t position) const;

  // The node at which a literal ends, or null if the set lacks it. `trie` may be null.
  static const LiteralTrie* find(const LiteralTrie* trie, std::string_view literal);

  std::string_view label;  // Empty at most at the root.
  [[no_unique_address]] Children children = {};
  std::uint32_t first_literal = 0;  // The sorted positions of the literals here and below.
  std::uint32_t end_literal = 0;
  std::uint16_t fewest_bytes = 0;  // From build(): no literal ends sooner after the label.
  bool ends_literal = false;
};

// A position in a LiteralTrie. The default value is off the trie.
struct LiteralCursor {
  const LiteralTrie* node = nullptr;
  std::uint32_t offset = 0;  // How much of the node's label has been read.

  explicit operator bool() const { return node != nullptr; }
  auto operator<=>(const LiteralCursor&) const = default;

  bool within_label() const { return offset < node->label.size(); }
  bool at_literal() const { return node->ends_literal && !within_label(); }
  bool continues() const { return within_label() || !node->children.empty(); }

  LiteralCursor next(char byte) const {
    if (within_label()) {
      return node->label[offset] == byte ? LiteralCursor{node, offset + 1} : LiteralCursor{};
    }
    const std::string_view bytes = node->children.first_bytes();
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      if (bytes[i] == byte) return {&node->children[i], 1};
    }
    return {};
  }

  // Calls visit(byte, cursor) for each byte that may follow.
  template <typename Visit>
  void for_each_next(Visit&& visit) const {
    if (within_label()) {
      visit(node->label[offset], LiteralCursor{node, offset + 1});
      return;
    }
    const std::string_view bytes = node->children.first_bytes();
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      visit(bytes[i], LiteralCursor{&node->children[i], 1});
    }
  }
};

}  // namespace guideway::grammar

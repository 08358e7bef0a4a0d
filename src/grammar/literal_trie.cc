#include "grammar/literal_trie.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "support/check.h"

namespace guideway::grammar {
namespace {

std::size_t shared_length(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

const LiteralTrie* LiteralTrie::build(Arena& arena, std::span<const std::string_view> literals) {
  GUIDEWAY_DCHECK(!literals.empty());
  GUIDEWAY_DCHECK(std::ranges::adjacent_find(literals, std::greater_equal()) == literals.end());
  // A radix tree has fewer than two nodes for each literal. They are laid out level by level, and
  // until its turn comes a node's label holds the text above it.
  const std::span<LiteralTrie> nodes = arena.array<LiteralTrie>(2 * literals.size() - 1);
  const std::span<const LiteralTrie*> pointers = arena.array<const LiteralTrie*>(nodes.size() - 1);
  const std::span<char> first_bytes = arena.array<char>(nodes.size() - 1);
  nodes[0].end_literal = static_cast<std::uint32_t>(literals.size());
  std::size_t used = 1;
  for (std::size_t i = 0; i < used; ++i) {
    LiteralTrie& node = nodes[i];
    const std::size_t above = node.label.size();
    const std::string_view first = literals[node.first_literal];
    const std::size_t depth =
        above + shared_length(first.substr(above), literals[node.end_literal - 1].substr(above));
    node.label = first.substr(above, depth - above);
    node.ends_literal = first.size() == depth;
    node.children.nodes_ = pointers.data() + used - 1;
    node.children.first_bytes_ = first_bytes.data() + used - 1;
    for (std::uint32_t literal = node.first_literal + (node.ends_literal ? 1 : 0);
         literal < node.end_literal;) {
      LiteralTrie& child = nodes[used++];
      child.label = first.substr(0, depth);
      child.first_literal = literal;
      const char byte = literals[literal][depth];
      while (literal < node.end_literal && literals[literal][depth] == byte) ++literal;
      child.end_literal = literal;
      node.children.first_bytes_[node.children.size_] = byte;
      node.children.nodes_[node.children.size_++] = &child;
    }
  }
  while (used-- > 0) {
    LiteralTrie& node = nodes[used];
    std::size_t fewest = node.ends_literal ? 0 : std::numeric_limits<std::uint16_t>::max();
    for (const LiteralTrie& child : node.children) {
      fewest = std::min(fewest, child.label.size() + child.fewest_bytes);
    }
    node.fewest_bytes = static_cast<std::uint16_t>(fewest);
  }
  return nodes.data();
}

const LiteralTrie* LiteralTrie::insert(Arena& arena, const LiteralTrie* trie,
                                       std::string_view literal) {
  literal = arena.copy_text(literal);
  if (trie == nullptr) return build(arena, {&literal, 1});
  // The nodes on the literal's path are copied, and all others are shared. This gives a copied node
  // its own list of children, with `child` in place of any whose label has the same first byte.
  const auto adopt = [&](LiteralTrie& parent, const LiteralTrie* child) {
    const Children old = parent.children;
    const auto precedes = [&](char byte) {
      return std::char_traits<char>::lt(byte, child->label[0]);
    };
    const std::ptrdiff_t index = std::ranges::count_if(old.first_bytes(), precedes);
    const bool is_new = index == old.size_ || old.first_bytes_[index] != child->label[0];
    Children& children = parent.children;
    children.size_ += is_new ? 1 : 0;
    children.nodes_ = arena.array<const LiteralTrie*>(children.size_).data();
    std::copy_n(old.nodes_, index, children.nodes_);
    std::copy_backward(old.nodes_ + index, old.nodes_ + old.size_,
                       children.nodes_ + children.size_);
    children.nodes_[index] = child;
    if (!is_new) return;
    std::string bytes(old.first_bytes());
    children.first_bytes_ = arena.copy(bytes.insert(index, 1, child->label[0])).data();
  };
  auto* root = arena.make<LiteralTrie>(*trie);
  for (LiteralTrie* node = root;;) {
    const std::size_t shared = shared_length(node->label, literal);
    if (shared < node->label.size()) {
      auto* lower = arena.make<LiteralTrie>(*node);
      lower->label.remove_prefix(shared);
      *node = {.label = node->label.substr(0, shared)};
      adopt(*node, lower);
    }
    literal.remove_prefix(shared);
    if (literal.empty()) {
      node->ends_literal = true;
      return root;
    }
    const std::size_t index = node->children.first_bytes().find(literal.front());
    auto* child = arena.make<LiteralTrie>(index != literal.npos ? node->children[index]
                                                                : LiteralTrie{literal});
    adopt(*node, child);
    node = child;
  }
}

std::string LiteralTrie::literal(std::uint32_t position) const {
  GUIDEWAY_DCHECK(first_literal <= position && position < end_literal);
  std::string text(label);
  for (const LiteralTrie* node = this; !node->ends_literal || node->first_literal != position;) {
    std::size_t i = 0;
    while (node->children[i].end_literal <= position) ++i;
    node = &node->children[i];
    text += node->label;
  }
  return text;
}

const LiteralTrie* LiteralTrie::find(const LiteralTrie* trie, std::string_view literal) {
  LiteralCursor at{trie};
  for (std::size_t i = 0; at && i < literal.size(); ++i) at = at.next(literal[i]);
  return at && at.at_literal() ? at.node : nullptr;
}

}  // namespace guideway::grammar

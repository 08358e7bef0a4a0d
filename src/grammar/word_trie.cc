#include "grammar/word_trie.h"

#include <algorithm>

namespace guideway::grammar {
namespace {

std::size_t shared_length(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

const WordTrie* WordTrie::build(Arena& arena, std::span<const std::string_view> words) {
  // A radix tree has fewer than two nodes a word. They are laid out level by level, and until its
  // turn comes a node's label holds the text above it.
  const std::span<WordTrie> nodes = arena.array<WordTrie>(2 * words.size() - 1);
  nodes[0].end_word = static_cast<std::uint32_t>(words.size());
  std::size_t used = 1;
  for (std::size_t i = 0; i < used; ++i) {
    WordTrie& node = nodes[i];
    const std::size_t above = node.label.size();
    const std::string_view first = words[node.first_word];
    const std::size_t depth =
        above + shared_length(first.substr(above), words[node.end_word - 1].substr(above));
    node.label = first.substr(above, depth - above);
    node.ends_word = first.size() == depth;
    const std::size_t first_child = used;
    for (std::uint32_t word = node.first_word + (node.ends_word ? 1 : 0); word < node.end_word;) {
      WordTrie& child = nodes[used++];
      child.label = first.substr(0, depth);
      child.first_word = word;
      const char byte = words[word][depth];
      while (word < node.end_word && words[word][depth] == byte) ++word;
      child.end_word = word;
    }
    node.children = nodes.subspan(first_child, used - first_child);
  }
  return nodes.data();
}

const WordTrie* WordTrie::insert(Arena& arena, const WordTrie* trie, std::string_view word) {
  word = arena.copy_text(word);
  if (trie == nullptr) return build(arena, {&word, 1});
  auto* root = arena.make<WordTrie>(*trie);
  for (WordTrie* node = root;;) {
    const std::size_t shared = shared_length(node->label, word);
    if (shared < node->label.size()) {
      auto* lower = arena.make<WordTrie>(*node);
      lower->label.remove_prefix(shared);
      *node = {.label = node->label.substr(0, shared), .children = {lower, 1}};
    }
    word.remove_prefix(shared);
    if (word.empty()) {
      node->ends_word = true;
      return root;
    }
    const std::span<const WordTrie> old = node->children;
    const auto first_byte = [](const WordTrie& child) { return child.label.substr(0, 1); };
    const auto place = std::ranges::lower_bound(old, word.substr(0, 1), {}, first_byte);
    const bool exists = place != old.end() && place->label.front() == word.front();
    const std::span<WordTrie> children = arena.array<WordTrie>(old.size() + (exists ? 0 : 1));
    std::copy_backward(place, old.end(), children.end());
    node->children = children;
    node = std::copy(old.begin(), place, children.data());
    if (!exists) node->label = word;
  }
}

}  // namespace guideway::grammar

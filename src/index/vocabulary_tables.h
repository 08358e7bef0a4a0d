#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "guideway/vocabulary.h"
#include "index/bitmap.h"
#include "index/char_class.h"
#include "index/trie.h"

namespace guideway::index {

// All that an Index works out from the vocabulary alone: the trie, and the bitmaps that wide scans
// are put together from. It never changes, so any number of indexes and threads may share it.
class VocabularyTables {
 public:
  // The trie from the bottom up.
  struct Links {
    std::vector<NodeId> parents;  // By node. Each is less than its children.
    std::vector<NodeId> nodes;    // By token. It is the root for one that has no text.
  };

  explicit VocabularyTables(const Vocabulary& vocabulary);

  const Trie& trie() const { return trie_; }
  std::size_t mask_words() const { return mask_words_; }
  const Links& links() const { return links_; }
  // The bytes that are a whole token.
  const std::bitset<256>& lone_bytes() const { return lone_bytes_; }

  // The tokens of some runs, given as the begin and end of each in ascending order. The time does
  // not grow with the length of a run.
  Bitmap between(std::span<const std::uint32_t> bounds) const;
  // Takes out the tokens that have more characters than this.
  void keep_up_to(Bitmap& tokens, std::uint8_t length) const;
  // The tokens whose tails have a class other than these.
  Bitmap outside_classes(Classes classes) const;

  // About the most characters in a tail that has only these classes.
  std::uint8_t longest_tail(Classes classes) const;

 private:
  void make_links();
  void mark_lone_bytes();
  void mark_ranks();
  void mark_classes();
  void mark_lengths();
  void add_classes(Bitmap& tokens, Classes classes) const;
  void flip_each(Bitmap& tokens, Run run) const;
  void flip_before(Bitmap& tokens, std::uint32_t rank) const;

  Trie trie_;
  std::size_t mask_words_;
  std::uint32_t stride_;
  std::bitset<256> lone_bytes_;
  Links links_;
  std::vector<Bitmap> before_;                  // The tokens ranked below each multiple of stride_.
  std::array<Bitmap, kClassCount> with_class_;  // The tokens with each class in their tails.
  std::vector<Bitmap> with_group_;              // The same for a few unions of classes.
  std::vector<Bitmap> up_to_;                   // The tokens up to each of the common lengths.
  std::vector<std::uint32_t> long_ranks_;       // The tokens beyond those, longest first.
  std::array<std::uint8_t, kClassCount> longest_tails_{};
};

}  // namespace guideway::index

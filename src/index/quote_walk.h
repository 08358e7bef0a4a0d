#pragma once

#include <vector>

#include "index/trie.h"
#include "index/trie_walk.h"
#include "regular/quote_source.h"
#include "terminal/store.h"

namespace guideway::index {

// The part of a TrieWalk in which the terminal is a quote. Nearly every state of a quote is new, so
// this makes none: it follows the source's suffix array, and looks for each character that comes
// next there in the trie.
class QuoteWalk {
 public:
  QuoteWalk(const Trie& trie, regular::Store& expressions, TrieWalk::Goal goal, WalkResult& found)
      : trie_(trie), expressions_(expressions), goal_(goal), found_(found) {}

  // Adds what the state makes of the tokens that go on past the node. With `may_exit`, the terminal
  // has read a byte, and so an end at the node itself is an exit.
  void run(NodeId start, const terminal::DfaState& state, bool may_exit) &&;

 private:
  struct Place {
    NodeId node;
    regular::Quote quote;
  };

  void add_end(const Place& place, bool may_exit);
  // Takes the tokens that end in or after one more character. False if none goes on past it.
  bool read(Place& place, char32_t c, regular::Occurrences next);
  void add_exits(const Trie::Node& node);

  const Trie& trie_;
  regular::Store& expressions_;
  TrieWalk::Goal goal_;
  WalkResult& found_;
  terminal::Encoding encoding_ = terminal::Encoding::utf8;
  std::vector<Place> pending_;
};

}  // namespace guideway::index

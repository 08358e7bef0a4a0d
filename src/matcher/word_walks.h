#pragma once

#include <cstdint>
#include <span>

#include "grammar/bit_tree.h"
#include "grammar/literal_trie.h"
#include "grammar/workspace.h"
#include "index/index.h"

namespace guideway::matcher {

// The tokens that go on from a place and along a trie's words, for edges that each offer nearly the
// same words as the one before: the keys still open in a wide object, or what a set has left of an
// enum. It follows their differences, so an edge costs the same however many words there are.
class WordWalk {
 public:
  // A word that ends before some tokens do.
  struct Exit {
    index::TrieCursor place;
    std::uint32_t word;
  };

  // One walk for each place and cursor of a constraint. Under its program's lock.
  static WordWalk& of(index::Index& index, grammar::Workspace& workspace, index::TrieCursor place,
                      grammar::LiteralCursor at);

  // Those that end inside an enabled word, in any order. They last until the next call.
  std::span<const TokenId> tokens(const grammar::BitTree& enabled);
  // For all the words.
  std::span<const Exit> exits() const { return exits_; }

  WordWalk(index::Index& index, Arena& arena, index::TrieCursor place, grammar::LiteralCursor at);

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  // A token, and the words that it may end inside.
  struct Entry {
    TokenId token;
    std::uint32_t first_literal;
    std::uint32_t end_literal;
    std::uint32_t outer = kNone;  // The nearest earlier entry that has all these words.
    std::uint32_t slot = kNone;   // Where the token is in live_tokens_.
  };

  void revise(std::uint32_t number, const grammar::BitTree& enabled);

  index::TrieCursor place_;
  grammar::LiteralCursor at_;
  std::span<Entry> entries_;  // By first word, and then the widest first.
  std::span<const Exit> exits_;
  const grammar::BitTree* enabled_ = nullptr;
  std::span<TokenId> live_tokens_;         // The first live_ are in use,
  std::span<std::uint32_t> live_entries_;  // and are those of these entries.
  std::uint32_t live_ = 0;
};

}  // namespace guideway::matcher

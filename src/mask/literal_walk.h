#pragma once

#include <cstdint>
#include <span>

#include "grammar/bit_tree.h"
#include "grammar/literal_trie.h"
#include "index/index.h"
#include "support/memo.h"

namespace guideway::mask {

// The tokens that go on from a cursor and along a trie's literals, for edges that each offer nearly
// the same literals as the one before: the keys still open in a wide object, or what a set has left
// of an enum. It follows their differences, so an edge costs the same however many literals there
// are.
class LiteralWalk {
 public:
  // A literal that ends before some tokens do.
  struct Exit {
    index::TrieCursor place;
    std::uint32_t literal;
  };

  LiteralWalk(index::Index& index, Arena& arena, index::TrieCursor place,
              grammar::LiteralCursor at);

  // Those that end inside an enabled literal, in any order. They last until the next call.
  std::span<const TokenId> tokens(const grammar::BitTree& enabled);
  // For all the literals.
  std::span<const Exit> exits() const { return exits_; }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  // A token, and the literals that it may end inside.
  struct Entry {
    TokenId token;
    std::uint32_t first_literal;
    std::uint32_t end_literal;
    std::uint32_t outer = kNone;  // The nearest earlier entry that has all these literals.
    std::uint32_t slot = kNone;   // Where the token is in live_tokens_.
  };

  void revise(std::uint32_t number, const grammar::BitTree& enabled);

  std::span<Entry> entries_;  // By first literal, and then the widest first.
  std::span<const Exit> exits_;
  const grammar::BitTree* enabled_ = nullptr;
  std::span<TokenId> live_tokens_;         // The first live_ are in use,
  std::span<std::uint32_t> live_entries_;  // and are those of these entries.
  std::uint32_t live_ = 0;
};

// The walks of one constraint: one for each pair of cursors. Use it under the program's lock.
class LiteralWalks {
 public:
  explicit LiteralWalks(Arena& arena) : arena_(arena), walks_(arena) {}

  LiteralWalk& at(index::Index& index, index::TrieCursor place, grammar::LiteralCursor at) {
    return *walks_.get({place.id(), at.node, at.offset},
                       [&] { return arena_.make<LiteralWalk>(index, arena_, place, at); });
  }

 private:
  Arena& arena_;
  Memo<std::tuple<std::uint64_t, const grammar::LiteralTrie*, std::uint32_t>, LiteralWalk*> walks_;
};

}  // namespace guideway::mask

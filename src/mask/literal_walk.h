#pragma once

#include <cstdint>
#include <span>

#include "grammar/bit_tree.h"
#include "grammar/literal_trie.h"
#include "index/index.h"
#include "support/memo.h"

namespace guideway::mask {

// The tokens that start some literal of a trie, kept up to date as literals are enabled and
// disabled.
//
// The keys still open in a wide object, or what a set has left of an enum, are a new edge at each
// step, but one that offers nearly the same literals as the last. So the two tries are walked
// together only once, which lists each token with the range of literals that it may end inside.
// A later edge then costs only as much as its difference from the last.
class LiteralWalk {
 public:
  // A literal that ends before some tokens do.
  struct Exit {
    index::TrieCursor in_tokens;
    std::uint32_t literal;
  };

  LiteralWalk(index::Index& index, Arena& arena, index::TrieCursor in_tokens,
              grammar::LiteralCursor in_literals);

  // Those that end inside an enabled literal, in any order. They last until the next call.
  std::span<const TokenId> tokens(const grammar::BitTree& enabled);
  // For all the literals.
  std::span<const Exit> exits() const { return exits_; }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  // A token, and the range of literals that it may end inside. Ranges come from trie nodes, so any
  // two are nested or disjoint.
  struct Entry {
    TokenId token;
    std::uint32_t first_literal;
    std::uint32_t end_literal;
    std::uint32_t outer = kNone;  // The nearest earlier entry that has all these literals.
    std::uint32_t slot = kNone;   // Where the token is in live_tokens_.
  };

  // Puts an entry among the live ones or takes it out, as its literals are enabled or not.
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

  LiteralWalk& at(index::Index& index, index::TrieCursor in_tokens,
                  grammar::LiteralCursor in_literals) {
    return *walks_.get({in_tokens.id(), in_literals.node, in_literals.offset}, [&] {
      return arena_.make<LiteralWalk>(index, arena_, in_tokens, in_literals);
    });
  }

 private:
  Arena& arena_;
  Memo<std::tuple<std::uint64_t, const grammar::LiteralTrie*, std::uint32_t>, LiteralWalk*> walks_;
};

}  // namespace guideway::mask

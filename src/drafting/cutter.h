#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "guideway/vocabulary.h"
#include "index/trie.h"

namespace guideway::drafting {

// Cuts text as the model's tokenizer most likely would, from the vocabulary alone.
//
// A tokenizer first splits its text into pieces. Where none splits differently from the others,
// this does the same; elsewhere it need not, since no token was ever learned across such a split.
// Inside a piece it merges neighbours as byte-pair encoding does. Ids are given out in the order of
// the merges, so they stand in for the ranks.
class Cutter {
 public:
  struct Token {
    TokenId id;
    std::size_t end;  // In the text.
  };

  // The trie must outlive it.
  Cutter(Vocabulary vocabulary, const index::Trie& trie);

  // Overwrites the tokens. They stop at any byte that no token spells.
  void cut(std::string_view text, std::vector<Token>& tokens);

  // Whether a token's text and one more byte are a token too. If so, that byte seldom follows it.
  bool would_merge(std::string_view token, char next) const;

 private:
  // Some bytes of a piece, and the token that they would make with the next part.
  struct Part {
    std::size_t start;
    index::NodeId node;
    index::NodeId merged = index::Trie::kRoot;
    TokenId rank = -1;
  };

  // The root stands for no node.
  index::NodeId after(index::NodeId node, std::string_view bytes) const;
  TokenId token_at(index::NodeId node) const;
  bool is_added(TokenId token) const { return !vocabulary_.token_name(token).empty(); }
  std::size_t size_of_piece(std::string_view text) const;
  std::size_t size_of_spaces(std::string_view text) const;
  bool merge(std::string_view piece, std::size_t offset, std::vector<Token>& tokens);

  Vocabulary vocabulary_;
  const index::Trie& trie_;
  std::size_t most_digits_ = 1;  // In a piece.
  std::vector<Part> parts_;
};

}  // namespace guideway::drafting

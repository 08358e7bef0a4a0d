#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::grammar {

// The tokens that a constraint names as symbols, and that could also be read as text. Where an edge
// lists one, it is read as the symbol alone. One that is an added token is *reserved*: like a
// control token, it is text nowhere.
//
// Their texts can always be written in smaller pieces, so the grammar loses no string and gains no
// dead end. That is why a token of one byte is never among them.
class TokenSymbols {
 public:
  // Passes over the tokens that have less than two bytes.
  void add(std::span<const TokenId> tokens, const Vocabulary& vocabulary) {
    spend(tokens.size() + all_.size());
    for (const TokenId token : tokens) {
      if (vocabulary.token_bytes(token).size() < 2) continue;
      all_.push_back(token);
      if (!vocabulary.token_name(token).empty()) reserved_.push_back(token);
    }
    sort_distinct(all_);
    sort_distinct(reserved_);
  }

  bool empty() const { return all_.empty(); }
  bool has(TokenId token) const { return std::ranges::binary_search(all_, token); }
  bool is_reserved(TokenId token) const { return std::ranges::binary_search(reserved_, token); }
  std::span<const TokenId> reserved() const { return reserved_; }

 private:
  std::vector<TokenId> all_;  // Both are sorted.
  std::vector<TokenId> reserved_;
};

}  // namespace guideway::grammar

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "support/prefetch.h"

namespace guideway::index {

// The tokens that have text, in the order of their bytes and then of their ids.
struct TokenOrder {
  explicit TokenOrder(const Vocabulary& vocabulary);

  std::vector<TokenId> tokens;
  // How many first bytes each has in common with the one before.
  std::vector<std::uint32_t> shared;
  std::size_t prefixes = 0;  // How many distinct prefixes they have, the empty one aside.
  std::uint32_t longest = 0;
};

// Calls visit(i, the text of tokens[i]) for each i in turn. Texts that lie far apart are slow to
// fetch one by one, so it asks for many at once.
template <typename Visit>
void for_each_text(const Vocabulary& vocabulary, std::span<const TokenId> tokens, Visit visit) {
  std::array<std::string_view, 128> texts;
  for (std::size_t first = 0; first < tokens.size(); first += texts.size()) {
    const std::size_t count = std::min(texts.size(), tokens.size() - first);
    for (std::size_t i = 0; i < count; ++i) texts[i] = vocabulary.token_bytes(tokens[first + i]);
    for (std::size_t i = 0; i < count; ++i) prefetch_to_read(texts[i].data());
    for (std::size_t i = 0; i < count; ++i) visit(first + i, texts[i]);
  }
}

}  // namespace guideway::index

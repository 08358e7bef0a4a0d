#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "grammar/word_filter.h"
#include "index/index.h"
#include "matcher/mask.h"

namespace guideway::matcher {

// Tokens that leave a filter in one state. None, if that depends on what a backslash is.
struct TokensEnding {
  std::optional<grammar::FilterState> state;
  std::span<const TokenId> tokens;
};

// The tokens that a filter passes from one state, whatever the grammar.
struct PassingTokens {
  const std::uint32_t* bitmap = nullptr;
  std::span<const TokenId> except = {};
  // Those of them that pass only as plain text, or only as part of a JSON string.
  std::span<const TokenId> disputed = {};
  // From a state between characters: those that end otherwise than from the most lenient one.
  std::span<const TokensEnding> shifted = {};
};

// Walks every token that the filter passes.
PassingTokens find_passing_tokens(const grammar::WordFilter& filter,
                                  const grammar::FilterState& state, const Vocabulary& vocabulary,
                                  index::Index& index, Arena& arena);

// All the tokens that pass from the most lenient state, by where they end.
std::span<const TokensEnding> find_token_endings(const grammar::WordFilter& filter,
                                                 const index::Trie& trie, Arena& arena);

// The same as find_passing_tokens() for a state between characters, given the result for the most
// lenient one. It walks only as far as the two differ.
PassingTokens narrow_passing_tokens(const PassingTokens& lenient, const grammar::WordFilter& filter,
                                    const grammar::FilterState& state, const Vocabulary& vocabulary,
                                    index::Index& index, Arena& arena);

}  // namespace guideway::matcher

#pragma once

#include <cstdint>
#include <span>

#include "grammar/word_filter.h"
#include "index/index.h"
#include "matcher/mask.h"

namespace guideway::matcher {

// The tokens that a filter passes from one state, whatever the grammar.
struct PassingTokens {
  const std::uint32_t* bitmap = nullptr;
  std::span<const TokenId> except = {};
  // Those of them that pass only as plain text, or only as part of a JSON string.
  std::span<const TokenId> disputed = {};
};

// Walks every token that the filter passes.
PassingTokens find_passing_tokens(const grammar::WordFilter& filter,
                                  const grammar::FilterState& state, const Vocabulary& vocabulary,
                                  index::Index& index, Arena& arena);

// The same for a state between characters, given the result for the most lenient one. It walks only
// as far as the two differ.
PassingTokens narrow_passing_tokens(const PassingTokens& lenient, const grammar::WordFilter& filter,
                                    const grammar::FilterState& state, const Vocabulary& vocabulary,
                                    index::Index& index, Arena& arena);

}  // namespace guideway::matcher

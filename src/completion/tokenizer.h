#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "completion/completion.h"
#include "grammar/token_symbols.h"
#include "index/index.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::completion {

// Cuts texts into the fewest tokens, by dynamic programming from their ends, and remembers each
// part. Completions share most of their ends, so a new one costs only as much as its new beginning.
//
// Any number of threads may use it at once. A repeated question takes no lock. Only the index's
// locks are taken under its own.
class Tokenizer {
 public:
  static constexpr std::uint32_t kUnspellable = std::uint32_t{1} << 31;

  // Neither the stop tokens, which are sorted, nor the symbols spell text. Both must outlive it.
  Tokenizer(index::Index& index, std::span<const TokenId> stop_tokens,
            const grammar::TokenSymbols& symbols, MemoryGauge* gauge);

  // So many tokens are enough for any of the text's choices and then a stop token. The text has no
  // gap. The result is kUnspellable or more if the vocabulary cannot spell it.
  std::uint32_t price(const Text& text) GUIDEWAY_EXCLUDES(mutex_);

  // The fewest tokens that spell the symbols. It remembers nothing.
  std::optional<std::vector<TokenId>> cut(std::u32string_view symbols) const;

 private:
  // The end of a text, from one symbol on.
  struct Suffix {
    const Suffix* next = nullptr;   // From the next symbol on. Null at the end of the text.
    const Suffix* after = nullptr;  // From the end of the first token on.
    char32_t symbol = 0;
    TokenId token = -1;  // The first.
    std::uint32_t price = 0;
  };

  const Suffix* prepend(const Text& text, const Suffix* rest) GUIDEWAY_REQUIRES(mutex_);
  std::uint32_t price_alone(const Text& text) GUIDEWAY_REQUIRES(mutex_);
  const Suffix* prepend(char32_t symbol, const Suffix* rest, Arena& arena) const;

  index::Index& index_;
  std::span<const TokenId> stop_tokens_;
  const grammar::TokenSymbols& symbols_;
  const Suffix end_of_output_{.price = 1};  // The stop token.
  const Suffix end_of_part_{};
  Mutex mutex_;  // Guards the arena, and inserts into the memos.
  Arena arena_;
  Memo<std::pair<const Text*, const Suffix*>, const Suffix*> suffixes_{arena_};
  Memo<const Text*, std::uint32_t> choices_{arena_};
};

}  // namespace guideway::completion

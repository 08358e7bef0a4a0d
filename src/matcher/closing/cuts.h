#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "index/index.h"
#include "matcher/closing/text.h"
#include "support/intern_table.h"

namespace guideway::matcher {

// The end of a text, from one symbol on, cut into the fewest tokens.
struct Cut {
  static constexpr std::uint32_t kImpossible = std::uint32_t{1} << 31;

  const Cut* next = nullptr;   // From the next symbol on. Null at the end of the text.
  const Cut* after = nullptr;  // From the end of the first token on.
  char32_t symbol = 0;
  TokenId token = -1;      // The first. None at the end, and if the text cannot be spelled.
  std::uint32_t cost = 1;  // With the stop token.
};

// Cuts texts from their ends, and remembers each part. Completions share most of their ends, so a
// new one costs only as much as its new beginning. Any number of threads may use it at once, and a
// repeated question takes no lock.
class Cuts {
 public:
  // `mutex` guards the arena.
  Cuts(Arena& arena, std::mutex& mutex)
      : arena_(arena), mutex_(mutex), ends_(arena), known_(arena) {}

  // `stops` are the tokens that spell nothing. `lead` comes before the text.
  const Cut& of(const Text& text, index::Index& index, std::span<const TokenId> stops,
                const Text& lead = kNoText);

 private:
  struct End {
    Cut cut;
    std::span<const TokenId> stops;  // As given.
    std::span<const TokenId> sorted_stops;
  };
  struct Known {
    const Text* text;
    const Cut* rest;  // What follows the text.
    const Cut* cut;
  };

  const End& end_for(std::span<const TokenId> stops);
  const Cut* find(const Text* text, const Cut* rest) const;
  const Cut* prepend(const Text& text, const Cut* rest, index::Index& index, const End& end);
  const Cut* prepend(char32_t symbol, const Cut* rest, index::Index& index, const End& end);

  Arena& arena_;
  std::mutex& mutex_;
  InternTable<const End> ends_;
  InternTable<const Known> known_;
};

}  // namespace guideway::matcher

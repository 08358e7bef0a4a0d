#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "completion/estimator.h"
#include "completion/filtered_tokens.h"
#include "completion/tokenizer.h"
#include "mask/planner.h"

namespace guideway::completion {

// The tokens that a completion may take, the stop token included.
struct Allowance {
  static constexpr std::uint64_t kEndless = ~std::uint64_t{0};

  std::uint64_t tokens = kEndless;
  // Not a limit, but at least the size of the output so far. A copy of earlier text costs no more.
  std::uint64_t output_bytes = 0;

  bool is_endless() const { return tokens == kEndless; }
};

// What the judge and the refiner share: the searches of one constraint, and the prices of their
// results. A completion cannot be spelled with a stop token, so a program has a Completer for each
// list of stop tokens that its matchers use. Any number of threads may use it at once.
class Completer {
 public:
  // The parts of a program that it works with. They must outlive it.
  struct Parts {
    const Recognizer& recognizer;
    FilteredTokens* filtered_tokens;  // Null if there is no ban.
    mask::Planner& planner;
    index::Index& index;
    terminal::Store& terminals;
    Mutex& program_mutex;
    MemoryGauge& gauge;
  };

  // The stop tokens are sorted, and must outlive it.
  Completer(const Parts& parts, std::span<const TokenId> stop_tokens);

  const Parts& parts() const { return parts_; }
  bool is_stop(TokenId token) const { return std::ranges::binary_search(stop_tokens_, token); }
  std::uint32_t max_token_bytes() const { return max_token_bytes_; }

  Estimator& estimator(Effort effort = Effort::quick) {
    return effort == Effort::quick ? quick_ : thorough_;
  }
  // Null if there is no ban.
  FilteredTokens* filtered_tokens() const { return parts_.filtered_tokens; }
  // As the constructor of an Opening, for a text of the estimator's.
  const Opening& opening(std::uint8_t bridge, const Text& text) GUIDEWAY_EXCLUDES(mutex_) {
    return openings_.get(mutex_, {bridge, &text},
                         [&] { return Opening(*parts_.recognizer.filter(), bridge, text); });
  }

  // Whether every byte of UTF-8 is a token by itself. With `only_plain`, it is enough that those
  // of a plain terminal::CompletionBound are.
  bool spells_bytes(bool only_plain = false) const {
    return only_plain ? spells_plain_ : spells_all_;
  }

  // Whether every known completion of at most this length fits, at a token for each byte.
  bool fits(const Length& length, const Allowance& allowance) const;
  // Whether the completion is known and fits, after so many more bytes that are tokens.
  bool fits(Completion completion, const Allowance& allowance, std::uint64_t extra_bytes = 0);

  // How many of so many tokens a known completion leaves over, or `most` if more.
  std::uint64_t spare(Completion completion, std::uint64_t tokens, std::uint64_t most);

  // The tokens of the cheapest completion of a real output that the estimator knows, or of one of
  // the texts of `proof`. They leave out the stop token, unless the grammar names it. Nothing if
  // there is none, or if it is too long for the allowance whatever its tokens.
  std::optional<std::vector<TokenId>> witness(const Position& position, Output& output,
                                              const Allowance& allowance, Effort effort);
  std::optional<std::vector<TokenId>> witness(const Position& position, Output& output,
                                              const Allowance& allowance, Completion proof);
  // The fewest tokens that spell the symbols, if any do.
  std::optional<std::vector<TokenId>> cut(std::u32string symbols, bool strips_space) const;
  // How many tokens a witness takes with its stop token.
  std::uint64_t price(std::span<const TokenId> witness) const {
    return witness.size() + (witness.empty() || !is_stop(witness.back()) ? 1 : 0);
  }

 private:
  bool is_hopeless(const Length& length, const Allowance& allowance) const;
  std::optional<std::vector<TokenId>> cut(const Position& position, Completion exact,
                                          const Allowance& allowance) const;

  const Parts parts_;
  const std::span<const TokenId> stop_tokens_;
  const std::uint32_t max_token_bytes_;
  const std::bitset<256> lacking_;
  const bool spells_plain_;
  const bool spells_all_;
  Estimator quick_;
  Estimator thorough_;
  Tokenizer tokenizer_;
  Mutex mutex_;  // Guards the arena, and inserts into the memo.
  Arena arena_;
  Memo<std::pair<std::uint8_t, const Text*>, Opening> openings_{arena_};
};

// Calls visit(way) for each item and each configuration of a state.
template <typename Visit>
void for_each_way(const parser::ParserState& state, Visit visit) {
  for (const parser::ScanItem& item : state.items) visit(item);
  for (const parser::Config& config : state.closure->configs) visit(config);
}

}  // namespace guideway::completion

#pragma once

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "completion/completion.h"
#include "completion/recognizer.h"
#include "grammar/rule_state.h"
#include "support/mutex.h"

namespace guideway::completion {

enum class Effort : std::uint8_t {
  quick,     // Where the shortest way through a terminal is hard to find, a longer one will do.
  thorough,  // It is always a shortest one, whatever that costs.
};

// A way to the end of an edge or a rule, and where it leaves the filter.
struct Ending {
  const Text* text;
  FilterState filter;
};

// What the searches of one Estimator share. They all run under that estimator's lock, which guards
// the arena. Without a ban, the filter's calls pass everything.
struct SearchContext {
  const Recognizer& recognizer;
  terminal::Store& terminals;
  Mutex& program_mutex;
  Arena& arena;
  std::span<const TokenId> stop_tokens;  // Sorted.
  std::bitset<256> lacking;  // The bytes that are no token by themselves, stop tokens aside.
  Effort effort;
  std::atomic<bool>& has_dived;  // Set once a quick search has settled for a longer way.

  // Runs calls on grammar states. The program's lock is held only so long, so that a long search
  // holds up no plain mask, and so that a search can use the parser.
  template <typename Call>
  auto with_grammar(Call call) const {
    const MutexLock lock(program_mutex);
    return call();
  }

  bool is_stop(TokenId token) const { return std::ranges::binary_search(stop_tokens, token); }

  Length length_of(std::u32string_view symbols) const {
    Length length{.bytes = symbols.size()};
    for (const char32_t symbol : symbols) {
      if (symbol < Text::kFirstToken && lacking[symbol]) length = length + Length{.lacking = 1};
    }
    return length;
  }

  const Text* text_of(std::u32string_view symbols) const {
    return leaf(arena, symbols, length_of(symbols));
  }

  const WordFilter* filter() const { return recognizer.filter(); }

  std::optional<FilterState> next(const FilterState& state, std::uint8_t byte, bool escapes) const {
    if (filter() == nullptr) return state;
    return filter()->next(state, byte, escapes ? Backslash::escape : Backslash::plain);
  }

  bool may_end(const FilterState& state) const {
    return filter() == nullptr || filter()->may_end(state);
  }

  // Whether an ending makes all longer ones needless: whatever may follow them may follow it.
  bool is_best(const FilterState& state, bool delimited) const {
    return filter() == nullptr || (delimited ? state.at_rest() : state == filter()->most_lenient());
  }
  // The same, among endings that all have this last byte.
  bool is_best_after(std::uint8_t last, const FilterState& state) const {
    return filter() == nullptr || next(filter()->most_lenient(), last, false) == state;
  }
};

}  // namespace guideway::completion

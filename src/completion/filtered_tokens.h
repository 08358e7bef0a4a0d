#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "completion/completion.h"
#include "completion/word_filter.h"
#include "index/index.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::completion {

// The first bytes of a completion that is clean from the filter's most lenient state. From another
// state it is clean too if the two readings fall into step within these bytes, and they nearly
// always do at the first character that is in no banned word.
class Opening {
 public:
  // The completion is `bridge`, if that is not zero, and then `text`.
  Opening(const WordFilter& filter, std::uint8_t bridge, const Text& text);

  // False may only mean that the opening is too short to tell.
  bool is_clean_from(const WordFilter& filter, const FilterState& state) const;
  // Whether it is clean from every state between characters.
  bool is_always_clean(const WordFilter& filter) const {
    return size_ > 0 && filter.is_neutral(bytes_.front());
  }

  bool operator==(const Opening&) const = default;
  std::uint64_t hash() const { return hash_of(bytes_, is_whole_); }

 private:
  // Returns whether more bytes are wanted.
  bool append(const WordFilter& filter, char32_t symbol);

  std::array<std::uint8_t, 12> bytes_ = {};  // Fewer would only leave more to the judge.
  std::uint8_t size_ = 0;
  bool is_whole_ = false;  // The output ends after them.
};

// What the word filter makes of every token, whatever the grammar. So all the constraints with
// one ban share it.
//
// The whole vocabulary is walked once, from the most lenient state. From any other state between
// characters, the walk goes only as far as the two readings differ, which is along the banned words
// that have begun. So a state that is near no word costs next to nothing.
//
// Any number of threads may use it at once. A repeated question takes no lock. Only the index's
// locks are taken under its own.
class FilteredTokens {
 public:
  // Where a token starts to be read.
  struct Start {
    FilterState state;
    bool strips_space;

    bool operator==(const Start&) const = default;
    std::uint64_t hash() const { return hash_of(state, strips_space); }
  };

  // Tokens that leave the filter in one state. None, if that depends on what a backslash is.
  struct Arrivals {
    std::optional<FilterState> state;
    std::span<const TokenId> tokens;
  };

  // The tokens that complete no banned word: those of `bitmap`, less `except`.
  struct Passing {
    const std::uint32_t* bitmap = nullptr;
    std::span<const TokenId> except = {};
    // Those of them that pass only if a backslash is plain, or only if it starts an escape.
    std::span<const TokenId> disputed = {};
    // From the most lenient state, all that have text. From another state between characters, those
    // that end otherwise than from there.
    std::span<const Arrivals> arrivals = {};
  };

  // The tokens after which none of some openings is seen to be clean, and perhaps a few more.
  using Counterexamples = std::array<index::TokenSet, 2>;

  FilteredTokens(const WordFilter& filter, const Vocabulary& vocabulary, index::Index& index,
                 MemoryGauge* gauge);

  const WordFilter& filter() const { return filter_; }

  const Passing& passing(const Start& start) GUIDEWAY_EXCLUDES(mutex_);

  // The start must be between characters.
  const Counterexamples& counterexamples(const Start& start, std::span<const Opening> openings)
      GUIDEWAY_EXCLUDES(mutex_);

 private:
  Start lenient() const { return {filter_.most_lenient(), false}; }
  Passing walk_all(const FilterState& state) GUIDEWAY_REQUIRES(mutex_);
  Passing walk_differences(const Start& start, const Passing& usual) GUIDEWAY_REQUIRES(mutex_);
  index::TokenSet unclean(const Passing& passing, std::span<const Opening> openings) const;

  const WordFilter& filter_;
  const Vocabulary& vocabulary_;
  index::Index& index_;
  Mutex mutex_;  // Guards the arena, and inserts into the memos.
  Arena arena_;
  Memo<Start, Passing> passing_{arena_};
  Memo<std::pair<Start, SpanKey<Opening>>, Counterexamples> counterexamples_{arena_};
};

}  // namespace guideway::completion

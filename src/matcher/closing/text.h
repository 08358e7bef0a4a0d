#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/word_filter.h"
#include "guideway/token.h"
#include "support/arena.h"

namespace guideway::matcher {

// A way for an output to go on, as a rope of symbols: bytes, and tokens that a grammar names.
struct Text {
  static constexpr char32_t kFirstToken = 256;
  static constexpr std::uint64_t kLongest = std::uint64_t{1} << 40;  // Sizes stop growing here.

  std::u32string_view leaf = {};
  const Text* left = nullptr;
  const Text* right = nullptr;
  std::uint64_t size = 0;
  // It was worked out for a stand-in for captured text. Only its size is good, as a bound.
  bool dependent = false;
  // It was worked out with captured text unknown, and not even its size is good.
  bool blind = false;
  mutable std::atomic<std::uint64_t> known_cost = 0;  // In tokens. Zero until it is known.

  char32_t front() const;  // It must not be empty.
  std::u32string symbols() const;
  std::string bytes() const;  // Without the tokens.
};

inline const Text kNoText = {};

const Text* text_of(Arena& arena, std::string_view bytes);
const Text* text_of(Arena& arena, TokenId token);
const Text* join(Arena& arena, const Text* left, const Text* right);

// Shorter texts come first. Ties go by the symbols, so that no choice depends on the order of work.
bool precedes(const Text& a, const Text& b);

// A way to the end of an edge or a rule, and where it leaves the filter.
struct Ending {
  const Text* text;
  grammar::FilterState filter;
};

// The program's filter, or one that passes everything.
class OptionalFilter {
 public:
  explicit OptionalFilter(const grammar::WordFilter* filter) : filter_(filter) {}

  explicit operator bool() const { return filter_ != nullptr; }

  std::optional<grammar::FilterState> next(const grammar::FilterState& state, char byte,
                                           bool json) const {
    if (filter_ == nullptr) return state;
    return filter_->next(state, static_cast<std::uint8_t>(byte),
                         json ? grammar::Backslash::escape : grammar::Backslash::plain);
  }
  bool may_end(const grammar::FilterState& state) const {
    return filter_ == nullptr || filter_->may_end(state);
  }
  // Whether an ending in this state makes all longer ones needless.
  bool is_best(const grammar::FilterState& state, bool json) const {
    return filter_ == nullptr || (json ? state.at_rest() : state == filter_->most_lenient());
  }
  grammar::FilterState most_lenient() const { return filter_->most_lenient(); }
  bool trusts_closing_edges() const { return filter_ == nullptr || !filter_->spans_json(); }

 private:
  const grammar::WordFilter* filter_;
};

}  // namespace guideway::matcher

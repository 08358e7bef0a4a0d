#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/word_filter.h"
#include "guideway/token.h"
#include "support/arena.h"
#include "support/metered.h"

namespace guideway::matcher {

// Some real vocabularies lack a few control characters, or the lead bytes of the last planes.
constexpr bool is_rare(std::uint8_t byte) {
  const bool is_space = byte == '\t' || byte == '\n' || byte == '\r';
  return (byte < ' ' && !is_space) || byte == 0x7F || byte > 0xF0;
}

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
  bool has_rare_byte = false;

  std::string bytes() const;  // Without the tokens.
};

// What is known of some texts without having them.
struct Extent {
  std::uint64_t size = 0;  // At most. Text::kLongest if there is no telling.
  bool has_rare_byte = false;
};

inline Extent extent_of(const Text& text) {
  // What a stand-in leaves for the ways in which real text differs from it.
  constexpr std::uint64_t kStandInMargin = 2;
  return {text.blind ? Text::kLongest : text.size + (text.dependent ? kStandInMargin : 0),
          text.has_rare_byte};
}

// Reads a text from its start, in time that does not grow with the part left unread.
class TextReader {
 public:
  explicit TextReader(const Text& text) : pending_{&text} {}

  // The next symbols. Empty at the end.
  std::u32string_view read();

 private:
  friend bool precedes(const Text& a, const Text& b);

  std::u32string_view open_next();

  MeteredVector<const Text*> pending_;  // The last comes first.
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

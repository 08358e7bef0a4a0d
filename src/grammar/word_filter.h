#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "regular/char_set.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "terminal/decoder.h"

namespace guideway::grammar {

// What a backslash is to the parser.
enum class Backslash : std::uint8_t { plain, escape, either };

// How far a WordFilter has read.
struct FilterState {
  // The same for a second reading, in which a backslash that may be either was plain.
  struct Plain {
    std::uint32_t node;
    bool in_word;

    bool operator==(const Plain&) const = default;
  };

  std::uint32_t node = 0;
  bool in_word = false;  // Only where whole words matter.
  terminal::DecoderState partial =
      {};  // The character under way, if any. Once settled, it has been read.
  std::optional<Plain> plain = {};  // Only while it differs.

  bool operator==(const FilterState&) const = default;
  bool between_characters() const { return partial.phase == terminal::Phase::boundary; }
  // In every reading.
  bool is_plainly_between_characters() const { return between_characters() && !plain; }
  bool in_escape() const { return !between_characters() && partial.phase != terminal::Phase::utf8; }
  // No banned word has begun.
  bool at_rest() const { return node == 0 && is_plainly_between_characters(); }
  std::uint64_t hash() const {
    return hash_of(2 * node + (in_word ? 1 : 0), partial.phase, partial.first, partial.digits);
  }
};

// Watches an output for banned words: an Aho-Corasick automaton over decoded characters. For whole
// words, it reads an extra symbol wherever a run of word characters starts or ends.
class WordFilter {
 public:
  struct Rules {
    std::vector<std::u32string> words;  // None is empty.
    // For each character of the words that has any, the others that count as the same.
    std::unordered_map<char32_t, std::u32string> variants;
    // What words are made of, sorted, if only whole words are banned.
    std::vector<regular::CharRange> word_characters;
  };

  // The arena must outlive it.
  WordFilter(Rules rules, Arena& arena);

  bool bans_whole_words() const { return !word_characters_.empty(); }

  // Whatever may follow in any state between characters may follow in this one.
  FilterState most_lenient() const { return {0, !word_characters_.empty()}; }

  // The state after a byte, or nothing if a banned word cannot then be avoided or the byte spells
  // nothing.
  std::optional<FilterState> next(const FilterState& state, std::uint8_t byte,
                                  Backslash backslash) const;

  bool may_end(const FilterState& state) const;

  // Whether the byte leads from every state between characters to most_lenient().
  bool is_neutral(std::uint8_t byte) const;

  // Whether some word could run across the punctuation of a JSON text.
  bool spans_json() const { return spans_json_; }

 private:
  using Symbol = std::uint32_t;
  static constexpr Symbol kOther = 0;
  static constexpr Symbol kBoundary = 1;

  struct Node {
    std::uint32_t fallback = 0;
    bool banned = false;
  };

  struct Child {
    std::uint32_t parent;
    Symbol symbol;
    std::uint32_t node;
  };

  const Child* find_child(std::uint32_t parent, Symbol symbol) const;
  Symbol symbol_of(char32_t character) const;
  bool is_word_character(char32_t character) const;
  void add_symbols(const Rules& rules);
  void add_words(const Rules& rules);
  std::uint32_t step(std::uint32_t node, Symbol symbol) const;
  std::optional<FilterState> read(FilterState state, char32_t character) const;
  std::optional<FilterState> next_in_one_reading(const FilterState& state, std::uint8_t byte,
                                                 bool json) const;
  bool allows_any(const FilterState& state, regular::CharRange range) const;

  bool are_alike(std::span<const regular::CharRange> ranges) const;

  std::array<Symbol, 128> ascii_symbols_ = {};
  std::map<char32_t, Symbol> wide_symbols_;
  std::vector<regular::CharRange> word_characters_;
  std::array<bool, 128> ascii_word_characters_ = {};
  Arena& arena_;
  std::span<Node> nodes_;
  InternTable<const Child> children_{arena_};
  bool spans_json_ = false;
};

}  // namespace guideway::grammar

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "terminal/decoder.h"

namespace guideway::completion {

// What a backslash is to the parser: a character, the start of an escape, or both, where several
// edges read it. Then the filter follows both readings, and both must be clean.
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

  // The character under way, if any. Once settled, it has been read.
  terminal::DecoderState partial = {};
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
// words, it reads an extra symbol wherever a run of word characters starts or ends. It never
// changes, so any number of threads may use it at once.
class WordFilter {
 public:
  // The arena must outlive it.
  WordFilter(const grammar::Ban& ban, Arena& arena);

  // Whatever may follow in any state between characters may follow in this one.
  FilterState most_lenient() const { return {0, !word_characters_.empty()}; }

  // The state after a byte, or nothing if a banned word cannot then be avoided or the byte spells
  // nothing.
  std::optional<FilterState> next(const FilterState& state, std::uint8_t byte,
                                  Backslash backslash) const;

  bool may_end(const FilterState& state) const;

  // Whether the state is inside an escape that cannot go on with the byte. Then the backslash was
  // plain after all.
  static bool breaks_escape(const FilterState& state, std::uint8_t byte);

  // Whether the byte is a character of no word. It leads from every state between characters to the
  // same one, unless it ends a whole word.
  bool is_foreign(std::uint8_t byte) const;
  // Whether it leads from all of them to most_lenient().
  bool is_neutral(std::uint8_t byte) const;
  // The printable bytes that do.
  std::span<const std::uint8_t> neutral_bytes() const { return neutral_bytes_; }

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
  void add_symbols(const grammar::Ban& ban);
  void add_words(const grammar::Ban& ban);
  std::uint32_t step(std::uint32_t node, Symbol symbol) const;
  std::optional<FilterState> read(FilterState state, char32_t character) const;
  std::optional<FilterState> next_in_one_reading(const FilterState& state, std::uint8_t byte,
                                                 bool escapes) const;
  bool allows_any(const FilterState& state, regular::CharRange range) const;

  bool are_alike(std::span<const regular::CharRange> ranges) const;

  std::array<Symbol, 128> ascii_symbols_ = {};
  std::map<char32_t, Symbol> wide_symbols_;
  std::span<const regular::CharRange> word_characters_;
  std::vector<std::uint8_t> neutral_bytes_;
  std::array<bool, 128> ascii_word_characters_ = {};
  Arena& arena_;
  std::span<Node> nodes_;
  InternTable<const Child> children_{arena_};
};

}  // namespace guideway::completion

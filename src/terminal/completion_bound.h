#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "terminal/store.h"

// What a terminal's structure says about the ways to its end, with no search. All that budgets and
// bans know of quotes, escapes and the lengths of characters is here.
namespace guideway::terminal {

// The most bytes that a character can take: four in UTF-8, `\u001f` in the canonical spelling of
// JSON, and a pair of escaped surrogates where any escape may come.
constexpr std::uint64_t max_character_bytes(Encoding encoding) {
  return encoding == Encoding::utf8 ? 4 : encoding == Encoding::json_canonical ? 6 : 12;
}

// The most bytes that it takes to finish a character, where any character will do. In UTF-8 the
// worst start is the lead of four bytes. In JSON it is `\uD8`: two digits, and then `\uDC00`.
constexpr std::uint64_t max_bytes_to_finish_character(Encoding encoding) {
  return encoding == Encoding::utf8 ? 3 : 2 + 6;
}

// The same, and then any closing quote. An opening quote takes less than a character does.
constexpr std::uint64_t max_bytes_to_close(Encoding encoding) {
  return max_bytes_to_finish_character(encoding) + (encoding == Encoding::utf8 ? 0 : 1);
}

// So many more characters take a free string away from all the literals that are excluded: 93
// printable ones need no escape, and 93^5 is more than the 2^32 literals that a trie can hold.
inline constexpr std::uint64_t kCharactersToBeNew = 5;

struct CompletionBound {
  std::uint64_t bytes;
  // Printable ASCII and UTF-8's continuation bytes are enough to write it.
  bool is_plain;
};

// Whatever follows the state, the terminal can then be ended within this bound. With
// `has_exclusions`, that holds whichever finite set of strings is excluded.
std::optional<CompletionBound> completion_bound(Store& terminals, const DfaState& state,
                                                bool has_exclusions = false);

// No way to the terminal's end has fewer bytes.
std::uint64_t fewest_bytes(const DfaState& state);

// A text that is worth trying as a way to the end, since none is shorter. It may be empty.
std::string likely_tail(const DfaState& state);

// The byte with which all its strings end, where the encoding has one.
std::optional<std::uint8_t> final_byte(const DfaState& state);

// Whether the state is inside a character.
bool is_inside_character(const DfaState& state);

// From inside a character: the state after it, if the terminal takes every character that may yet
// be spelled, and they all lead there. Otherwise null.
const DfaState* after_any_character(Store& terminals, const DfaState& state);

// Whether a text that goes on with this byte may be another spelling of one that does not. Among
// texts with no such byte, different bytes mean different strings.
bool may_respell(const DfaState& state, std::uint8_t byte);

// The state after the whole of a text that cannot go on.
const DfaState* at_end(Store& terminals, Encoding encoding);

// The state before the first character of a language that is not empty, after any opening quote.
const DfaState* between_characters(Store& terminals, const regular::Expr* language,
                                   Encoding encoding);

}  // namespace guideway::terminal

#pragma once

#include <compare>
#include <cstdint>

#include "grammar/literal_trie.h"
#include "terminal/store.h"

namespace guideway::matcher {

// Follows a JSON string, however it is escaped, through a trie of canonical spellings. The string's
// terminal has already checked each byte.
struct BarredCursor {
  grammar::LiteralCursor at = {};  // Off the trie once the string can be none of the words.
  std::uint32_t escape = 0;        // The terminal::DecoderState in an unfinished escape, packed.

  auto operator<=>(const BarredCursor&) const = default;

  BarredCursor next(char byte) const {
    if (escape == 0 && byte != '\\') return {at.next(byte)};
    return next_in_escape(byte);
  }

 private:
  BarredCursor next_in_escape(char byte) const;
};

// Whether the terminal can go on to a string that is not barred.
bool has_unbarred_end(terminal::Store& terminals, const terminal::DfaState* state,
                      BarredCursor cursor);

}  // namespace guideway::matcher

#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "grammar/literal_trie.h"
#include "terminal/store.h"

namespace guideway::grammar {

// Follows a terminal's text through the literals that its edge excludes. Those are spelled as
// canonical JSON strings are, and the text matches one however it is escaped. The terminal has
// already checked each byte.
struct ExclusionCursor {
  // Off the trie once the text can be none of the literals.
  [[no_unique_address]] LiteralCursor at = {};
  std::uint32_t escape = 0;  // The terminal::DecoderState in an unfinished escape, packed.

  auto operator<=>(const ExclusionCursor&) const = default;
  std::uint64_t hash() const;

  ExclusionCursor next(char byte) const {
    if (escape == 0 && byte != '\\') return {at.next(byte)};
    return next_in_escape(byte);
  }

  // Calls visit(byte) for each of `bytes` that may keep the cursor on the trie, and perhaps for a
  // few others.
  template <typename Visit>
  void for_each_matching(std::span<const std::uint8_t> bytes, Visit visit) const {
    if (escape == 0) {
      visit('\\');
      at.for_each_next([&](char byte, LiteralCursor /*next*/) {
        if (byte != '\\') visit(byte);
      });
    } else if (is_after_backslash() && !at.next('\\')) {
      // The other short escapes are canonical, so only a literal with a backslash here has them.
      visit('u');
      visit('/');
    } else {
      for (const std::uint8_t byte : bytes) visit(static_cast<char>(byte));
    }
  }

  // Whether the terminal can go on from here to a string that is not excluded.
  bool has_way_out(terminal::Store& terminals, const terminal::DfaState* state) const;

 private:
  bool is_after_backslash() const;
  ExclusionCursor next_in_escape(char byte) const;
};

}  // namespace guideway::grammar

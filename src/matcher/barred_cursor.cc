#include "matcher/barred_cursor.h"

#include <string>
#include <utility>
#include <vector>

#include "json/spelling.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

BarredCursor after_character(grammar::WordCursor at, char32_t character) {
  std::string utf8;
  std::string canonical;
  append_utf8(utf8, character);
  json::append_escaped(canonical, utf8);
  for (const char byte : canonical) {
    if (at) at = at.next(byte);
  }
  return {at};
}

}  // namespace

BarredCursor BarredCursor::next_in_escape(char byte) const {
  constexpr std::uint32_t kSingle = 6;  // The length of \uXXXX.
  const std::uint32_t length = (escape & 0xF) + 1;
  std::uint32_t digits = escape >> 4;
  if (length == 2 && byte != 'u') {
    return after_character(at, static_cast<char32_t>(json::unescape_letter(byte).value_or(0)));
  }
  if ((length - 1) % kSingle >= 2) {
    digits = digits << 4 | static_cast<std::uint32_t>(hex_value(static_cast<char32_t>(byte)));
  }
  if (length == kSingle && !is_high_surrogate(digits)) return after_character(at, digits);
  if (length == 2 * kSingle) {
    return after_character(at, join_surrogates(digits >> 16, digits & 0xFFFF));
  }
  return {at, digits << 4 | length};
}

bool has_unbarred_end(terminal::Store& terminals, const terminal::State* state,
                      BarredCursor cursor) {
  if (!cursor.at) return true;
  // Terminals have no dead states, so any byte that leaves the trie is proof.
  std::vector<std::pair<const terminal::State*, BarredCursor>> pending;
  for (;;) {
    spend();
    for (int i = 0; i < 256 && !cursor.at.at_word(); ++i) {
      const auto byte = static_cast<std::uint8_t>(i + 'a');  // Letters are the likeliest.
      const terminal::State* next = terminals.next(state, byte);
      if (next == nullptr) continue;
      const BarredCursor moved = cursor.next(static_cast<char>(byte));
      if (!moved.at) return true;
      pending.emplace_back(next, moved);
    }
    if (pending.empty()) return false;
    std::tie(state, cursor) = pending.back();
    pending.pop_back();
  }
}

}  // namespace guideway::matcher

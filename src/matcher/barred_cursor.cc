#include "matcher/barred_cursor.h"

#include <string>
#include <utility>
#include <vector>

#include "json/spelling.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

// Inside an escape, the least value and the digits to come imply the greatest.
std::uint32_t pack(const terminal::DecoderState& position) {
  return position.first << 8 | position.digits << 4 | static_cast<std::uint32_t>(position.phase);
}

terminal::DecoderState unpack(std::uint32_t escape) {
  if (escape == 0) return {};
  return {static_cast<terminal::Phase>(escape & 0xF), static_cast<std::uint8_t>(escape >> 4 & 0xF),
          false, escape >> 8, kMaxCodePoint};
}

BarredCursor after_character(grammar::LiteralCursor at, char32_t character) {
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
  const std::optional<terminal::DecoderState> next = terminal::advance(
      terminal::Encoding::json_any_escape, unpack(escape), static_cast<std::uint8_t>(byte));
  if (!next) return {};
  if (next->phase == terminal::Phase::boundary) return after_character(at, next->first);
  return {at, pack(*next)};
}

bool has_unbarred_end(terminal::Store& terminals, const terminal::DfaState* state,
                      BarredCursor cursor) {
  if (!cursor.at) return true;
  // Terminals have no dead states, so any byte that leaves the trie is proof.
  std::vector<std::pair<const terminal::DfaState*, BarredCursor>> pending;
  for (;;) {
    spend(8);
    for (int i = 0; i < 256 && !cursor.at.at_literal(); ++i) {
      const auto byte = static_cast<std::uint8_t>(i + 'a');  // Letters are the likeliest.
      const terminal::DfaState* next = terminals.next(state, byte);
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

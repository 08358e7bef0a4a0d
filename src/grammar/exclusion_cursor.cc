#include "grammar/exclusion_cursor.h"

#include <string>
#include <utility>
#include <vector>

#include "json/spelling.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::grammar {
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

ExclusionCursor after_character(LiteralCursor at, char32_t character) {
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

std::uint64_t ExclusionCursor::hash() const { return hash_of(at.node, at.offset, escape); }

bool ExclusionCursor::is_after_backslash() const {
  return unpack(escape).phase == terminal::Phase::escape;
}

ExclusionCursor ExclusionCursor::next_in_escape(char byte) const {
  const std::optional<terminal::DecoderState> next = terminal::advance(
      terminal::Encoding::json_any_escape, unpack(escape), static_cast<std::uint8_t>(byte));
  if (!next) return {};
  if (next->phase == terminal::Phase::boundary) return after_character(at, next->first);
  return {at, pack(*next)};
}

bool ExclusionCursor::has_way_out(terminal::Store& terminals,
                                  const terminal::DfaState* state) const {
  if (!at) return true;
  // Terminals have no dead states, so any byte that leaves the trie is proof.
  std::vector<std::pair<const terminal::DfaState*, ExclusionCursor>> pending;
  for (ExclusionCursor cursor = *this;;) {
    spend(8);
    for (int i = 0; i < 256 && !cursor.at.at_literal(); ++i) {
      const auto byte = static_cast<std::uint8_t>(i + 'a');  // Letters are the likeliest.
      const terminal::DfaState* next = terminals.next(state, byte);
      if (next == nullptr) continue;
      const ExclusionCursor moved = cursor.next(static_cast<char>(byte));
      if (!moved.at) return true;
      pending.emplace_back(next, moved);
    }
    if (pending.empty()) return false;
    std::tie(state, cursor) = pending.back();
    pending.pop_back();
  }
}

}  // namespace guideway::grammar

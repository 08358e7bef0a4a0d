#include "json/spelling.h"

#include <utility>

#include "support/check.h"
#include "support/format.h"
#include "support/text.h"

namespace guideway::json {

std::optional<char32_t> leading_code_unit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < 6) return std::nullopt;
  char32_t unit = 0;
  for (const char digit : text.substr(2, 4)) {
    const int value = hex_value(static_cast<unsigned char>(digit));
    if (value < 0) return std::nullopt;
    unit = unit << 4 | static_cast<char32_t>(value);
  }
  return unit;
}

void append_escaped(std::string& out, std::string_view text) {
  for (const char byte : text) {
    if (!needs_escape(static_cast<unsigned char>(byte))) {
      out += byte;
      continue;
    }
    std::string escape = fmt::format("\\u{:04x}", static_cast<int>(byte));
    for (const char letter : std::string_view("\"\\bfnrt")) {
      if (unescape_letter(letter) == byte) escape = {'\\', letter};
    }
    out += escape;
  }
}

std::string spell(std::string_view text) {
  std::string out = "\"";
  append_escaped(out, text);
  out += '"';
  return out;
}

void respell(std::string_view literal, std::string& text, std::string& out) {
  GUIDEWAY_DCHECK(literal.size() >= 2 && literal.front() == '"' && literal.back() == '"');
  std::size_t at = 1;
  const auto code_unit = [&] {
    return leading_code_unit(literal.substr(std::exchange(at, at + 6))).value_or(0);
  };
  for (text.clear(); at + 1 < literal.size();) {
    if (literal[at] != '\\') {
      text += literal[at++];
    } else if (const std::optional<char> character = unescape_letter(literal[at + 1])) {
      text += *character;
      at += 2;
    } else {
      const char32_t unit = code_unit();
      append_utf8(text, is_high_surrogate(unit) ? join_surrogates(unit, code_unit()) : unit);
    }
  }
  out = '"';
  append_escaped(out, text);
  out += '"';
}

}  // namespace guideway::json

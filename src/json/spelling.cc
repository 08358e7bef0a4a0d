#include "json/spelling.h"

#include "support/format.h"

#include "support/text.h"

namespace guideway::json {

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
  std::size_t at = 1;
  const auto code_unit = [&] {
    char32_t unit = 0;
    for (const char digit : literal.substr(at + 2, 4)) {
      unit = unit << 4 | static_cast<char32_t>(hex_value(static_cast<char32_t>(digit)));
    }
    at += 6;
    return unit;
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

#include "json/spelling.h"

#include "support/format.h"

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

}  // namespace guideway::json

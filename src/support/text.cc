#include "support/text.h"

#include <algorithm>
#include <array>
#include <bit>

#include "support/format.h"

namespace guideway {

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const int tail = 1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> tail) | (code_point >> (6 * tail)));
  for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((code_point >> shift) & 0x3F));
  }
}

std::optional<char32_t> read_utf8(std::string_view text, std::size_t& offset) {
  if (offset >= text.size()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[offset]);
  if (lead < 0x80) {
    ++offset;
    return lead;
  }
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || text.size() - offset < length) return std::nullopt;
  char32_t code_point = lead & (0x7FU >> length);
  for (const char byte : text.substr(offset + 1, length - 1)) {
    if (!is_continuation_byte(byte)) return std::nullopt;
    code_point = code_point << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> kLeast = {0x80, 0x800, 0x10000};
  if (code_point < kLeast[length - 2] || code_point > kMaxCodePoint || is_surrogate(code_point)) {
    return std::nullopt;
  }
  offset += length;
  return code_point;
}

Location locate(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  Location location;
  location.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'));
  location.column =
      1 + line.size() - static_cast<std::size_t>(std::ranges::count_if(line, is_continuation_byte));
  return location;
}

void refuse_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::syntax, "the text is UTF-16: save it as UTF-8", locate(text, 0));
  }
}

void require_utf8(std::string_view text) {
  refuse_utf16(text);
  for (std::size_t offset = 0; offset < text.size();) {
    if (!read_utf8(text, offset)) {
      throw Error(ErrorCode::syntax, "the text is not valid UTF-8", locate(text, offset));
    }
  }
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::optional<char32_t> c = read_utf8(text, offset);
    if (!c) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[offset++]));
    } else if (*c < 0x20 || (*c >= 0x7F && *c < 0xA0)) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(*c));
    } else {
      append_utf8(result, *c);
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 120);
  while (length > 0 && length < text.size() && is_continuation_byte(text[length])) --length;
  return fmt::format("\"{}{}\"", printable(text.substr(0, length)),
                     length < text.size() ? "..." : "");
}

}  // namespace guideway

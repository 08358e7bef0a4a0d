#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "guideway/error.h"

namespace guideway {

inline constexpr char32_t kMaxCodePoint = 0x10FFFF;

constexpr bool is_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDFFF; }
constexpr bool is_high_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDBFF; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}
constexpr bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

// The value of a hexadecimal digit, or -1.
constexpr int hex_value(char32_t c) {
  if (c >= '0' && c <= '9') return static_cast<int>(c - '0');
  c |= 0x20;
  return c >= 'a' && c <= 'f' ? static_cast<int>(c - 'a') + 10 : -1;
}

void append_utf8(std::string& text, char32_t code_point);

// Reads the code point at `offset` and moves past it. Moves nothing if the bytes are not UTF-8.
std::optional<char32_t> read_utf8(std::string_view text, std::size_t& offset);

// The line and column of a byte offset.
Location locate(std::string_view text, std::size_t offset);

// Throws a syntax error, with its line and column, unless `text` is UTF-8.
void require_utf8(std::string_view text);

// Throws a syntax error if the text starts with UTF-16's byte-order mark.
void refuse_utf16(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

// Users' text made safe for a message: control characters and stray bytes are escaped.
std::string printable(std::string_view text);

// printable(), in quotes, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace guideway

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace guideway::json {

// The canonical spelling of a string escapes only what it must: the quote, the backslash and the
// control characters, by letter where JSON has one and otherwise as \u00xx in lower case.

constexpr bool needs_escape(char32_t c) { return c < 0x20 || c == '"' || c == '\\'; }

// The character that a backslash and this letter stand for, \u aside.
constexpr std::optional<char> unescape_letter(char letter) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kCharacters = "\"\\/\b\f\n\r\t";
  const std::size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? std::nullopt : std::optional(kCharacters[index]);
}

// The UTF-16 code unit of the \uXXXX that a text starts with, if it starts with one.
std::optional<char32_t> leading_code_unit(std::string_view text);

// Appends the canonical spelling of UTF-8 text, without quotes.
void append_escaped(std::string& out, std::string_view text);

// The canonical spelling of UTF-8 text, in quotes.
std::string spell(std::string_view text);

// Sets `out` to the canonical spelling of a well-formed JSON string, and `text` to its characters.
void respell(std::string_view literal, std::string& text, std::string& out);

}  // namespace guideway::json

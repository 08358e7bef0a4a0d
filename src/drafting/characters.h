#pragma once

// The kinds of byte that a forecast tells apart. Every byte beyond ASCII counts as a letter.
namespace guideway::drafting {

constexpr bool is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }
constexpr bool is_letter(char byte) {
  return is_capital(byte) || (byte >= 'a' && byte <= 'z') ||
         static_cast<unsigned char>(byte) >= 0x80;
}
constexpr bool is_wordy(char byte) { return is_letter(byte) || is_digit(byte); }
constexpr bool is_punctuation(char byte) { return !is_wordy(byte) && !is_space(byte); }
constexpr bool is_opener(char byte) { return byte == '{' || byte == '[' || byte == '('; }
constexpr bool is_closer(char byte) { return byte == '}' || byte == ']' || byte == ')'; }

}  // namespace guideway::drafting

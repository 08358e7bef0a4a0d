#include "json/tail.h"

#include <cstddef>

namespace guideway::json {
namespace {

// The offset of the quote that opens the string which the quote at `close` ends.
std::size_t opening_quote(std::string_view text, std::size_t close) {
  // A quote inside a string has a backslash before it; one that opens a member never does.
  std::size_t quote = text.rfind('"', close - 1);
  while (quote > 0 && text[quote - 1] == '\\') quote = text.rfind('"', quote - 1);
  return quote;
}

}  // namespace

std::string_view last_value(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\n\r") + 1);
  if (std::string_view("\"]}").find(text.back()) == std::string_view::npos) {
    return text.substr(text.find_last_of(" \t\n\r,:[") + 1);
  }
  std::size_t start = text.size();
  std::size_t depth = 0;
  do {
    const char byte = text[--start];
    if (byte == '"') start = opening_quote(text, start);
    if (byte == ']' || byte == '}') ++depth;
    if (byte == '[' || byte == '{') --depth;
  } while (depth > 0);
  return text.substr(start);
}

std::string_view first_value(std::string_view text) {
  if (text.substr(0, 1).find_first_of("\"[{") != 0) return {};
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte == '"') in_string = !in_string;
    if (in_string && byte == '\\') ++i;
    if (in_string) continue;
    if (byte == '[' || byte == '{') ++depth;
    if (byte == ']' || byte == '}') --depth;
    if (depth == 0) return text.substr(0, i + 1);
  }
  return {};
}

}  // namespace guideway::json

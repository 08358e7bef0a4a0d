#include "json/tail.h"

#include <cstddef>
#include <utility>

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

bool StartFinder::find(std::string_view text, std::size_t stop) {
  constexpr std::int64_t kMostSavedByUnescaping = 5;
  for (; offset > stop; --offset) {
    const char byte = text[offset - 1];
    if (byte == '"' && !(in_string && text[offset - 2] == '\\')) in_string = !in_string;
    if (in_string) {
      fewest_bytes += byte == '\\' ? 1 - kMostSavedByUnescaping : 1;
    } else if (byte == ']' || byte == '}') {
      ++depth;
    } else if (byte == ',' || byte == '[' || byte == '{') {
      if (depth == 0) return true;
      if (byte != ',') --depth;
      ++fewest_bytes;
    }
  }
  return false;
}

std::size_t EndFinder::find(std::string_view text) {
  for (; !is_closed_ && size_ < text.size(); ++size_) {
    const char byte = text[size_];
    if (std::exchange(is_escaped_, false)) continue;
    if (byte == '"') in_string_ = !in_string_;
    is_escaped_ = in_string_ && byte == '\\';
    if (in_string_) continue;
    if (byte == '[' || byte == '{') ++depth_;
    if (byte == ']' || byte == '}') --depth_;
    is_closed_ = depth_ == 0;
  }
  return is_closed_ ? size_ : std::string_view::npos;
}

}  // namespace guideway::json

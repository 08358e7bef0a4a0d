#include "cli/display.h"

#include <unistd.h>

#include <algorithm>
#include <cwchar>
#include <optional>

#include "support/format.h"
#include "support/text.h"

namespace guideway::cli {
namespace {

int columns_of(char32_t c) { return wcwidth(static_cast<wchar_t>(c)); }

// Controls, and what a reader would miss or would see reorder the line.
bool is_hidden(char32_t c) {
  return columns_of(c) < 0 || c == 0 || c == 0xA0 || c == 0xAD || c == 0x61C || c == 0x200B ||
         c == 0x200E || c == 0x200F || (c >= 0x2028 && c <= 0x202F) ||
         (c >= 0x2060 && c <= 0x206F) || c == 0xFEFF;
}

// The columns that a result of visible() takes.
std::size_t width_of(std::string_view shown) {
  std::size_t width = 0;
  std::size_t offset = 0;
  while (const std::optional<char32_t> c = read_utf8(shown, offset)) {
    width += static_cast<std::size_t>(std::max(columns_of(*c), 0));
  }
  return width;
}

// Shows the character at `offset`, and moves past it.
std::string show_next(std::string_view text, std::size_t& offset) {
  const std::size_t start = offset;
  const std::optional<char32_t> c = read_utf8(text, offset);
  if (!c) return fmt::format("\\x{:02x}", static_cast<unsigned char>(text[offset++]));
  if (*c == '\n') return "\\n";
  if (*c == '\r') return "\\r";
  if (*c == '\t') return "\\t";
  if (is_hidden(*c)) return fmt::format("\\u{{{:x}}}", static_cast<unsigned>(*c));
  return std::string(text.substr(start, offset - start));
}

// Shows characters from `offset` on until `columns` are filled.
std::string show_some(std::string_view text, std::size_t& offset, std::size_t columns) {
  std::string shown;
  for (std::size_t used = 0; offset < text.size() && used < columns;) {
    const std::string next = show_next(text, offset);
    used += width_of(next);
    shown += next;
  }
  return shown;
}

}  // namespace

bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

std::string visible(std::string_view text) {
  std::string shown;
  for (std::size_t offset = 0; offset < text.size();) shown += show_next(text, offset);
  return shown;
}

std::string visible_lines(std::string_view text) {
  std::string shown;
  for (std::size_t offset = 0; offset < text.size();) {
    if (text[offset] == '\n' || text[offset] == '\t') {
      shown += text[offset++];
    } else {
      shown += show_next(text, offset);
    }
  }
  return shown;
}

std::string backquoted(std::string_view text) { return "`" + visible(text) + "`"; }

std::string Painter::operator()(Color color, std::string_view text) const {
  if (!enabled || color == Color::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(color), text);
}

std::string excerpt(std::string_view text, std::size_t offset, Painter paint) {
  constexpr std::size_t kColumnsBefore = 48;
  constexpr std::size_t kColumnsAfter = 20;
  std::string_view before = text.substr(0, offset);
  before.remove_prefix(before.rfind('\n') + 1);
  // The character under the caret is shown even if it ends the line.
  std::string_view after = text.substr(offset);
  after = after.substr(0, after.starts_with('\n') ? 1 : after.find_first_of("\r\n", 1));

  std::size_t start = before.size() - std::min(before.size(), 4 * kColumnsBefore);
  while (start < before.size() && ((start > 0 && is_continuation_byte(before[start])) ||
                                   width_of(visible(before.substr(start))) > kColumnsBefore)) {
    ++start;
  }
  const std::string head = (start > 0 ? "..." : "") + visible(before.substr(start));
  std::size_t end = 0;
  const std::string culprit = show_some(after, end, 1);
  std::string tail = show_some(after, end, kColumnsAfter);
  if (end < after.size()) tail += "...";
  const std::string caret(std::max<std::size_t>(width_of(culprit), 1), '^');
  return fmt::format("  {}{}{}\n  {}{}\n", head, paint(Color::red, culprit), tail,
                     std::string(width_of(head), ' '), paint(Color::red, caret));
}

void Progress::update(std::size_t done) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(in_place_ ? 100 : 5000);
  erase();
  fmt::print(stderr, "{} of {} {}{}", done, total_, unit_, in_place_ ? "" : "\n");
  showing_ = in_place_;
}

void Progress::erase() {
  if (showing_) std::fputs("\r\x1b[K", stderr);
  showing_ = false;
}

}  // namespace guideway::cli

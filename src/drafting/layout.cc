#include "drafting/layout.h"

#include <algorithm>

#include "drafting/characters.h"

namespace guideway::drafting {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
// The style is taken from so many bytes.
constexpr std::size_t kWindow = 4096;

bool is_separator(char byte) { return byte == ',' || byte == ';'; }

std::string_view last_line(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

std::string_view indent_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

// That of the nearest earlier line which is indented less than the last.
std::string_view outer_indent(std::string_view text) {
  const std::size_t inner = indent_of(last_line(text)).size();
  for (std::size_t end = text.rfind('\n'); inner > 0 && end != kNowhere; end = text.rfind('\n')) {
    text = text.substr(0, end);
    const std::string_view indent = indent_of(last_line(text));
    if (indent.size() < inner) return indent;
  }
  return {};
}

bool leaves_bracket_open(std::string_view line) {
  int depth = 0;
  return std::any_of(line.rbegin(), line.rend(), [&](char byte) {
    return (depth += (is_closer(byte) ? 1 : 0) - (is_opener(byte) ? 1 : 0)) < 0;
  });
}

// Whether a space followed the text's last mark when that first came, best after the same byte.
bool is_spaced(std::string_view text) {
  if (text.size() < 2) return true;
  for (const std::size_t size : {2, 1}) {
    const std::size_t end = text.find(text.substr(text.size() - size)) + size;
    if (end < text.size() && !is_digit(text[end - size])) return is_space(text[end]);
  }
  return true;
}

// What one more level adds. The first time, some of it may be written.
std::string_view one_level(std::string_view text, std::string_view written) {
  const std::string_view indent = indent_of(last_line(text));
  if (!indent.empty()) return indent.substr(outer_indent(text).size());
  if (written.ends_with('\t')) return "\t";
  return last_line(written).size() > 2 ? "    " : "  ";
}

}  // namespace

float guess_gap(std::string_view text, char next, std::string& gap) {
  gap.clear();
  text = text.substr(text.size() - std::min(text.size(), kWindow));
  const std::size_t end =
      std::find_if_not(text.rbegin(), text.rend(), is_space).base() - text.begin();
  const std::string_view written = text.substr(end);
  text = text.substr(0, end);
  if (text.empty() || is_separator(next) || next == ':') return 1;
  const char last = text.back();
  const bool opens = is_opener(last);
  const bool closes = is_closer(next);
  if (opens && closes) return 1;

  // Tags mostly have lines of their own.
  if (last == '>' || next == '<') {
    gap = '\n';
    return 0.9F;
  }

  const bool is_first = opens && text.size() == 1;
  bool breaks = is_first || written.find('\n') != kNowhere;
  if (!opens && !closes && !is_separator(last)) {
    breaks = false;
  } else if (const std::string_view line = last_line(text); !breaks && line.size() < text.size()) {
    breaks = !leaves_bracket_open(line.substr(0, line.size() - (opens ? 1 : 0))) &&
             (!opens || is_space(line.front()));
  }
  if (!breaks) {
    if (!opens && !closes && (is_wordy(last) ? !is_opener(next) : is_spaced(text))) gap = " ";
    return 1;
  }
  gap = '\n';
  gap += closes ? outer_indent(text) : indent_of(last_line(text));
  if (opens) gap += one_level(text, written);
  return is_first && written.empty() ? 0.5F : 1;
}

}  // namespace guideway::drafting

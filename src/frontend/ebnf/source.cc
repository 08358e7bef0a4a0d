#include "frontend/ebnf/source.h"

#include <algorithm>
#include <string>

#include "frontend/regex/regex.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::ebnf {
namespace {

using frontend::is_digit;

constexpr std::string_view kSpace = " \t\r\n";

bool is_name_byte(char c) {
  return frontend::is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' ||
         (c & 0x80) != 0;
}

// The name that a text ends with, before any options and space.
std::string_view last_name(std::string_view text) {
  const auto trim = [&] { text = text.substr(0, text.find_last_not_of(kSpace) + 1); };
  trim();
  if (text.ends_with(']')) text = text.substr(0, text.rfind('['));
  trim();
  std::size_t start = text.size();
  while (start > 0 && is_name_byte(text[start - 1])) --start;
  return text.substr(start);
}

// \x as XGrammar reads it, with all the digits that follow. llama.cpp takes two.
struct WideEscape {
  std::size_t size;
  char32_t value;
};

// Nothing unless the text starts with one that has more than two digits and names a character.
std::optional<WideEscape> wide_escape_at(std::string_view text) {
  if (!text.starts_with("\\x")) return std::nullopt;
  WideEscape escape{2, 0};
  for (; escape.size < text.size(); ++escape.size) {
    const int digit = hex_value(static_cast<unsigned char>(text[escape.size]));
    if (digit < 0) break;
    escape.value = escape.value * 16 + static_cast<char32_t>(digit);
    if (escape.value > kMaxCodePoint) return std::nullopt;
  }
  return escape.size > 4 ? std::optional(escape) : std::nullopt;
}

// XGrammar prints two lower-case digits, and only for what is not printable ASCII.
bool may_be_printed(std::string_view escape) {
  const std::string_view digits = escape.substr(2, 2);
  return (digits < "20" || digits >= "7f") &&
         digits.find_first_of("ABCDEF") == std::string_view::npos;
}

}  // namespace

void Source::skip_space() {
  for (;;) {
    const char c = peek();
    if (c == '#') {
      skip_rest_of_line();
    } else if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
      advance();
    } else {
      return;
    }
  }
}

bool Source::take_word(std::string_view text) {
  if (!take(text)) return false;
  skip_space();
  return true;
}

void Source::expect_word(std::string_view text) {
  expect(text);
  skip_space();
}

bool Source::has_name_char(std::size_t ahead) const {
  const char c = peek(ahead);
  return has_letter(ahead) || is_digit(c) || c == '-' || c == '_';
}

std::string_view Source::read_name() {
  const std::size_t start = offset();
  while (has_name_char()) skip_char();
  if (peek() != '.') return since(start);
  const std::size_t first_dot = offset();
  while (has_name_char() || peek() == '.') skip_char();
  spend((offset() - first_dot) / 8);
  if (!defines(since(start))) seek(first_dot);
  return since(start);
}

bool Source::defines(std::string_view name) {
  if (!defined_) {
    defined_.emplace();
    for (std::string_view text = text_;;) {
      const std::size_t sign = text.find("::=");
      if (sign == std::string_view::npos) break;
      spend();
      defined_->insert(last_name(text.substr(0, sign)));
      text.remove_prefix(sign + 3);
    }
  }
  return defined_->find(name).has_value();
}

// Options start like a class, and only the sign after them tells which they are.
bool Source::has_head() {
  const std::size_t start = offset();
  if (take("[")) {
    for (bool is_quoted = false, has_value = false; is_quoted || !take("]"); advance()) {
      if (at_end() || peek() == '\n') break;
      has_value |= peek() == '=';
      is_quoted ^= has_value && peek() == '"';
    }
    spend((offset() - start) / 16);
    if (!since(start).ends_with(']')) seek(start);
    skip_blanks();  // Not comments: this may be the middle of a class.
  }
  const bool found = take("::=");
  seek(start);
  return found;
}

void Source::start_body() {
  const auto starts = [&](std::string_view text) { return rest().starts_with(text); };
  is_printed_ = starts("((") || starts("(\"\" |") || starts("Regex(") || starts("TagDispatch(\n") ||
                starts("Substring(");
}

// Refuses an escape that the dialects read differently, unless its place shows what is meant.
void Source::check_hex_escape(bool in_class) const {
  const std::optional<WideEscape> escape = wide_escape_at(rest());
  if (!escape || is_surrogate(escape->value) || (is_printed_ && may_be_printed(rest()))) return;
  // As in [\x00-\x1fa-z], where the third digit starts a range.
  const char range_end = peek(5) == '-' ? peek(6) : '\0';
  if (in_class && escape->size == 5 && (frontend::is_letter(range_end) || is_digit(range_end)))
    return;
  const std::string_view text = rest().substr(0, escape->size);
  const auto value = static_cast<std::uint32_t>(escape->value);
  fail(offset(),
       fmt::format(
           "llama.cpp reads two digits of {} and XGrammar reads them all: write \\u00{} or {}",
           text, text.substr(2),
           value > 0xFFFF ? fmt::format("\\U{:08x}", value) : fmt::format("\\u{:04x}", value)));
}

std::string_view Source::read_literal() {
  const std::size_t start = offset();
  const std::string_view text = read_string();
  const std::size_t end = offset();
  const std::string_view written = since(start);
  for (std::size_t i = written.find('\\'); i != std::string_view::npos;
       i = written.find('\\', i + 2)) {
    seek(start + i);
    check_hex_escape(false);
  }
  seek(end);
  return text;
}

Source::CharClass Source::read_class() {
  const std::size_t start = offset();
  expect("[");
  const bool negated = take("^");
  ranges_.clear();
  while (!take("]")) {
    spend();
    if (!read_shorthand() && !read_wide_range()) read_class_member(start);
  }
  return {ranges_, negated};
}

// A reversed range holds nothing, as in llama.cpp.
void Source::read_class_member(std::size_t class_start) {
  const auto read_one = [&] {
    if (at_end()) fail(class_start, "the character class is not closed");
    check_hex_escape(true);
    return read_char();
  };
  const char32_t first = read_one();
  char32_t last = first;
  if (peek(1) != ']' && take("-")) {
    if (read_shorthand()) {
      ranges_.push_back({'-', '-'});
    } else {
      last = read_one();
    }
  }
  if (first <= last) ranges_.push_back({first, last});
}

// \d, \s, \w or a negation of one, as a regex has them.
bool Source::read_shorthand() {
  if (peek() != '\\' || std::string_view("dswDSW").find(peek(1)) == std::string_view::npos)
    return false;
  const regular::Expr* members = regex::full_match(expressions_, rest().substr(0, 2));
  for (const regular::Transition& transition : expressions_.transitions(members)) {
    ranges_.insert(ranges_.end(), transition.chars->ranges.begin(), transition.chars->ranges.end());
  }
  advance(2);
  if (take("-")) ranges_.push_back({'-', '-'});
  return true;
}

// [\x4e00-\x9fff] makes sense only with all its digits.
bool Source::read_wide_range() {
  const std::optional<WideEscape> first = wide_escape_at(rest());
  if (!first || peek(first->size) != '-') return false;
  const std::optional<WideEscape> last = wide_escape_at(rest().substr(first->size + 1));
  if (!last || last->value < first->value) return false;
  if (is_printed_ && first->size == 5 && may_be_printed(rest())) return false;
  ranges_.push_back({first->value, last->value});
  advance(first->size + 1 + last->size);
  return true;
}

}  // namespace guideway::ebnf

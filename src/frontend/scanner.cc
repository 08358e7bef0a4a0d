#include "frontend/scanner.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "frontend/regex/unicode.h"
#include "regular/store.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::frontend {
namespace {

using regex::is_among;

regex::Ranges characters_with(std::string_view property) {
  return regex::unicode_property(property).value_or(regex::Ranges());
}

}  // namespace

bool is_capitalised(std::string_view name) {
  std::size_t offset = 0;
  while (const std::optional<char32_t> c = read_utf8(name, offset)) {
    if (*c < 0x80) {
      if (is_letter(static_cast<char>(*c))) return *c <= 'Z';
      continue;
    }
    static const regex::Ranges upper = characters_with("Lu");
    static const regex::Ranges lower = characters_with("Ll");
    if (is_among(upper, *c) || is_among(lower, *c)) return is_among(upper, *c);
  }
  return false;
}

Scanner::Scanner(std::string_view source) : source_(without_byte_order_mark(source)) {
  char any_bits = 0;
  for (const char byte : source_) any_bits = static_cast<char>(any_bits | byte);
  if ((any_bits & 0x80) != 0) require_utf8(source_);
}

bool Scanner::has_wide_letter(std::size_t ahead) const {
  static const std::array kinds = {characters_with("L"), characters_with("M"),
                                   characters_with("N")};
  std::size_t offset = offset_ + ahead;
  const char32_t c = read_utf8(source_, offset).value_or(0);
  return std::ranges::any_of(kinds, [&](const regex::Ranges& kind) { return is_among(kind, c); });
}

void Scanner::expect(std::string_view text) {
  if (!take(text)) fail_expecting(quote(text));
}

void Scanner::skip_rest_of_line() {
  while (!at_end() && peek() != '\n' && peek() != '\r') advance();
}

void Scanner::skip_blanks() {
  while (peek() == ' ' || peek() == '\t') advance();
}

char32_t Scanner::read_char() {
  if (peek() == '\\') return read_escape();
  if (take("\r\n")) return '\n';
  const std::optional<char32_t> c = read_utf8(source_, offset_);
  if (!c) fail_expecting("a character");
  return *c;
}

char32_t Scanner::read_escape() {
  constexpr std::string_view kLetters = "nrtabfve0";
  constexpr std::string_view kControls = {"\n\r\t\a\b\f\v\x1b\0", kLetters.size()};
  const std::size_t start = offset_;
  advance();
  if (take("x")) return read_hex(1, 2);
  if (take("U")) {
    const char32_t c = read_hex(8, 8);
    if (c > kMaxCodePoint) fail(start, quote(since(start)) + " is not a Unicode character");
    return c;
  }
  if (take("u")) {
    const char32_t c = read_hex(4, 4);
    const std::size_t after = offset_;
    if (is_high_surrogate(c) && take("\\u")) {
      const char32_t low = read_hex(4, 4);
      if (is_surrogate(low) && !is_high_surrogate(low)) return join_surrogates(c, low);
      offset_ = after;
    }
    return c;
  }
  const char c = peek();
  if (!read_utf8(source_, offset_)) fail_expecting("a character after the backslash");
  if (const std::size_t found = kLetters.find(c); found != std::string_view::npos) {
    return static_cast<char32_t>(kControls[found]);
  }
  if (c < ' ' || c > '~' || is_letter(c) || is_digit(c)) {
    fail(start, "unknown escape " + quote(since(start)));
  }
  return static_cast<char32_t>(c);
}

char32_t Scanner::read_hex(std::size_t least, std::size_t most) {
  char32_t value = 0;
  for (std::size_t count = 0; count < most; ++count) {
    const int digit = hex_value(static_cast<unsigned char>(peek()));
    if (digit < 0 && count < least) fail_expecting("a hexadecimal digit");
    if (digit < 0) break;
    value = value * 16 + static_cast<char32_t>(digit);
    advance();
  }
  return value;
}

std::string_view Scanner::read_string() {
  const std::size_t start = offset_;
  expect("\"");
  string_.clear();
  while (!take("\"")) {
    if (at_end()) fail(start, "the string is not closed");
    const std::size_t char_start = offset_;
    if (peek() != '\\' && peek() != '\r') {
      string_ += source_[offset_++];
      continue;
    }
    const char32_t c = read_char();
    if (is_surrogate(c))
      fail(char_start, quote(since(char_start)) + " is half of a surrogate pair");
    append_utf8(string_, c);
  }
  return string_;
}

std::uint32_t Scanner::read_number() {
  if (!is_digit(peek())) fail_expecting("a number");
  const std::size_t start = offset_;
  std::uint64_t value = 0;
  for (; is_digit(peek()); advance()) {
    value = value * 10 + static_cast<std::uint64_t>(peek() - '0');
    if (value >= regular::kUnbounded) {
      fail(start, "numbers above 4294967294 are not supported", ErrorCode::unsupported);
    }
  }
  return static_cast<std::uint32_t>(value);
}

void Scanner::skip_real() {
  if (!is_digit(peek(peek() == '.' ? 1 : 0))) fail_expecting("a number");
  advance(std::min(rest().find_first_not_of("0123456789.eE+-"), rest().size()));
}

Counts Scanner::read_counts() {
  const std::size_t start = offset_;
  expect("{");
  skip_blanks();
  const std::uint32_t min = peek() == ',' ? 0 : read_number();
  std::uint32_t max = min;
  skip_blanks();
  if (take(",")) {
    skip_blanks();
    // XGrammar prints a missing bound as -1.
    max = peek() == '}' || take("-1") ? regular::kUnbounded : read_number();
    skip_blanks();
  }
  expect("}");
  return checked({min, max}, start);
}

Counts Scanner::checked(Counts counts, std::size_t start) const {
  if (counts.min > counts.max) fail(start, "the bounds " + quote(since(start)) + " are reversed");
  return counts;
}

TokenId Scanner::read_token_id(const Vocabulary& vocabulary) {
  const std::size_t start = offset_;
  const std::uint32_t id = read_number();
  if (id >= vocabulary.size()) {
    fail(start, "the token id " + std::to_string(id) +
                    " is outside the vocabulary, whose size is " +
                    std::to_string(vocabulary.size()));
  }
  return static_cast<TokenId>(id);
}

MeteredVector<TokenId> Scanner::read_token_ids(const Vocabulary& vocabulary) {
  MeteredVector<TokenId> tokens;
  do {
    skip_blanks();
    const std::size_t start = offset_;
    const TokenId first = read_token_id(vocabulary);
    const TokenId last = take("-") ? read_token_id(vocabulary) : first;
    if (last < first) fail(start, "the range " + quote(since(start)) + " is reversed");
    spend(static_cast<std::size_t>(last - first) + 1);
    for (TokenId token = first; token <= last; ++token) tokens.push_back(token);
  } while (take(","));
  return tokens;
}

TokenId Scanner::read_token_name(const Vocabulary& vocabulary) {
  const std::size_t start = offset_;
  offset_ = std::min(source_.find_first_of(">\r\n", start), source_.size());
  if (!take(">")) fail(start, "the token's name is not closed by \">\"");
  const std::optional<TokenId> token = vocabulary.find_token(since(start));
  if (!token) fail(start, "the vocabulary has no special token " + quote(since(start)));
  return *token;
}

void Scanner::fail(std::size_t offset, std::string message, ErrorCode code) const {
  throw Error(code, std::move(message), locate(source_, offset));
}

void Scanner::fail_expecting(std::string_view what) const {
  std::size_t end = offset_;
  std::string found = "the end of the grammar";
  if (peek() == '\n' || peek() == '\r') {
    found = "the end of the line";
  } else if (read_utf8(source_, end)) {
    found = quote(source_.substr(offset_, end - offset_));
  }
  fail(offset_, "expected " + std::string(what) + " but found " + found);
}

void Scanner::fail_undefined(std::string_view name, std::size_t offset) const {
  fail(offset, quote(name) + " is not defined");
}

void Scanner::fail_redefined(std::string_view name, std::size_t offset,
                             std::size_t first_offset) const {
  const std::size_t line = locate(source_, first_offset).line;
  fail(offset, quote(name) + " is already defined on line " + std::to_string(line));
}

void Scanner::fail_within(std::size_t offset, const Error& error) const {
  const Location& inner = error.location();
  Location location = locate(source_, offset);
  location.pointer = inner.pointer;
  if (inner.line != 0) {
    location.line += inner.line - 1;
    location.column = inner.column + (inner.line == 1 ? location.column - 1 : 0);
  }
  throw Error(error.code(), error.message(), std::move(location));
}

void Scanner::refuse(std::size_t offset, const std::string& feature) const {
  fail(offset, feature + " is not supported", ErrorCode::unsupported);
}

regex::Flags Scanner::regex_flags(std::string_view letters, std::size_t offset) const {
  if (letters.find_first_not_of("imsxu") != std::string_view::npos) {
    refuse(offset, "the regex flag list " + quote(letters));
  }
  const auto has = [&](char flag) { return letters.find(flag) != std::string_view::npos; };
  return {.ignore_case = has('i'), .multiline = has('m'), .dot_all = has('s'), .verbose = has('x')};
}

void Scanner::fail_in_regex(std::size_t offset, std::string_view pattern,
                            const Error& error) const {
  fail(offset, error.message() + " in the regex " + quote(pattern), error.code());
}

}  // namespace guideway::frontend

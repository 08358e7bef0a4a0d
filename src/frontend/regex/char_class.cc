#include "frontend/regex/char_class.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "regular/char_sets.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

using namespace std::string_view_literals;
using regular::CharRange;

constexpr std::array<CharRange, 1> kDigits{{{'0', '9'}}};
constexpr std::array<CharRange, 10> kSpaces{{{'\t', '\r'},
                                             {' ', ' '},
                                             {0xA0, 0xA0},
                                             {0x1680, 0x1680},
                                             {0x2000, 0x200A},
                                             {0x2028, 0x2029},
                                             {0x202F, 0x202F},
                                             {0x205F, 0x205F},
                                             {0x3000, 0x3000},
                                             {0xFEFF, 0xFEFF}}};

struct PosixClass {
  std::string_view name;
  std::string_view bounds;  // The first and last character of each range.
};

constexpr std::array<PosixClass, 14> kPosixClasses{{
    {"alnum", "09AZaz"},
    {"alpha", "AZaz"},
    {"ascii", "\0\x7F"sv},
    {"blank", "\t\t  "},
    {"cntrl", "\0\x1F\x7F\x7F"sv},
    {"digit", "09"},
    {"graph", "!~"},
    {"lower", "az"},
    {"print", " ~"},
    {"punct", "!/:@[`{~"},
    {"space", "\t\r  "},
    {"upper", "AZ"},
    {"word", "09AZ__az"},
    {"xdigit", "09AFaf"},
}};

bool is_ascii_letter(char32_t c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_octal_digit(char32_t c) { return c >= '0' && c <= '7'; }

void add(std::span<const CharRange> normalized, bool negated, Ranges& members) {
  spend(normalized.size());
  Ranges inverted;
  if (negated) normalized = inverted = regular::invert(normalized);
  members.insert(members.end(), normalized.begin(), normalized.end());
}

// Cases are folded before negation, so that (?i)[^x] excludes X.
void fold_and_add(Ranges ranges, bool ignore_case, bool negated, Ranges& members) {
  if (ignore_case) add_other_cases(ranges);
  if (negated) regular::normalize(ranges);
  add(ranges, negated, members);
}

// After \p or \P.
Ranges read_property(Cursor& cursor, std::size_t start) {
  std::string_view name = cursor.rest().substr(0, 1);
  if (cursor.take("{")) {
    name = cursor.rest().substr(0, cursor.rest().find('}'));
    cursor.take(name);
    if (!cursor.take("}")) cursor.fail(start, "this Unicode property is never closed");
  } else if (is_ascii_letter(cursor.peek())) {
    cursor.take_char();
  } else {
    cursor.fail(start, "expected a Unicode property, such as \\p{L}");
  }
  std::optional<Ranges> ranges = unicode_property(name);
  if (!ranges) cursor.refuse(start, "the Unicode property");
  return std::move(*ranges);
}

// Reads `digits` hexadecimal digits, or any number of them in braces.
char32_t read_hex(Cursor& cursor, std::size_t digits, std::size_t start) {
  const bool braced = cursor.take("{");
  char32_t value = 0;
  for (std::size_t i = 0; braced ? i == 0 || !cursor.take("}") : i < digits; ++i) {
    if (hex_value(cursor.peek()) < 0) cursor.fail(start, "this escape lacks a hexadecimal digit");
    value = value * 16 + hex_value(cursor.take_char());
    if (value > kMaxCodePoint) cursor.fail(start, "this escape is beyond U+10FFFF");
  }
  return value;
}

// After \u. Two escapes that are a surrogate pair make one character.
char32_t read_utf16(Cursor& cursor, std::size_t start) {
  const char32_t first = read_hex(cursor, 4, start);
  const std::size_t second_start = cursor.offset();
  if (!cursor.joins_surrogates() || !is_high_surrogate(first) || !cursor.take("\\u")) return first;
  const char32_t second = read_hex(cursor, 4, second_start);
  if (is_surrogate(second) && !is_high_surrogate(second)) return join_surrogates(first, second);
  cursor.move_to(second_start);
  return first;
}

char32_t read_octal(Cursor& cursor, char32_t first_digit) {
  char32_t value = first_digit - '0';
  for (int i = 0; i < 2 && value < 32 && is_octal_digit(cursor.peek()); ++i) {
    value = value * 8 + (cursor.take_char() - '0');
  }
  return value;
}

bool read_posix_class(Cursor& cursor, bool ignore_case, Ranges& members) {
  const std::size_t start = cursor.offset();
  if (!cursor.take("[:")) return false;
  const bool negated = cursor.take("^");
  const std::string_view name = cursor.take_all_of("abcdefghijklmnopqrstuvwxyz");
  if (name.empty() || !cursor.take(":]")) {
    cursor.move_to(start);
    return false;
  }
  const auto known = std::ranges::find(kPosixClasses, name, &PosixClass::name);
  if (known == kPosixClasses.end()) cursor.refuse(start, "the POSIX class");
  Ranges ranges;
  for (std::size_t i = 0; i < known->bounds.size(); i += 2) {
    ranges.push_back({char32_t(known->bounds[i]), char32_t(known->bounds[i + 1])});
  }
  fold_and_add(std::move(ranges), ignore_case, negated, members);
  return true;
}

// Whether a class that opens with "]" goes on, as []a] and [^]] do in Python. It does unless that
// would leave it unclosed, or closed by another class's bracket; [] and [^] are whole classes.
bool bracket_is_member(std::string_view after_bracket) {
  for (std::size_t i = 0; i < after_bracket.size(); ++i) {
    if (after_bracket[i] == '[' || after_bracket[i] == ']') return after_bracket[i] == ']';
    if (after_bracket[i] == '\\') ++i;
  }
  return false;
}

}  // namespace

bool read_class_escape(Cursor& cursor, bool ignore_case, Ranges& members) {
  const std::size_t start = cursor.offset();
  const char letter = cursor.peek(1);
  if (cursor.peek() != '\\' || "dDwWsSpP"sv.find(letter) == std::string_view::npos) return false;
  cursor.move_to(start + 2);
  const bool negated = letter < 'a';
  switch (letter | 0x20) {
    case 'd':
      add(kDigits, negated, members);
      break;
    case 'w':
      add(kWordChars, negated, members);
      break;
    case 's':
      add(kSpaces, negated, members);
      break;
    default:
      fold_and_add(read_property(cursor, start), ignore_case, negated, members);
  }
  return true;
}

char32_t read_character(Cursor& cursor) {
  const std::size_t start = cursor.offset();
  if (!cursor.take("\\")) return cursor.take_char();
  if (cursor.at_end()) cursor.fail(start, "the pattern ends in a backslash");
  const char32_t c = cursor.take_char();
  if (is_octal_digit(c)) return read_octal(cursor, c);
  if (!is_ascii_letter(c)) return c;
  if (c == 'x') return read_hex(cursor, 2, start);
  if (c == 'u') return read_utf16(cursor, start);
  if (c == 'U') return read_hex(cursor, 8, start);
  if (c == 'c' && is_ascii_letter(cursor.peek())) return cursor.take_char() % 32;
  const std::size_t control = U"abtnvfr"sv.find(c);  // U+0007 to U+000D.
  if (control != std::string_view::npos) return static_cast<char32_t>('\a' + control);
  // Dialects disagree on the other letters: \h is an h in one, and white space in the next.
  cursor.refuse(start, "the escape");
}

BracketClass read_bracket_class(Cursor& cursor, bool ignore_case) {
  const std::size_t start = cursor.offset();
  cursor.take("[");
  const bool negated = cursor.take("^");
  const std::size_t first_member = cursor.offset();
  Ranges listed;
  Ranges members;  // From named classes, which see to their own cases.
  listed.reserve(8);
  const auto read_named_class = [&] {
    return read_class_escape(cursor, ignore_case, members) ||
           read_posix_class(cursor, ignore_case, members);
  };
  while (cursor.peek() != ']' ||
         (cursor.offset() == first_member && bracket_is_member(cursor.rest().substr(1)))) {
    spend();
    if (cursor.at_end()) cursor.fail(start, "this character class is never closed");
    if (read_named_class()) {
      // A class cannot bound a range, so a dash beside one is itself.
      if (cursor.take("-")) listed.push_back({'-', '-'});
      continue;
    }
    const std::size_t range_start = cursor.offset();
    const char32_t first = read_character(cursor);
    char32_t last = first;
    if (cursor.rest().size() > 1 && cursor.peek(1) != ']' && cursor.take("-")) {
      if (read_named_class()) {
        listed.push_back({'-', '-'});
      } else {
        last = read_character(cursor);
      }
    }
    if (last < first) cursor.fail(range_start, "this range ends before it starts");
    listed.push_back({first, last});
  }
  cursor.take("]");
  add(listed, false, members);
  if (ignore_case) fold_and_add(std::move(listed), true, false, members);  // This drops surrogates.
  return {std::move(members), negated};
}

}  // namespace guideway::regex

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
constexpr std::array<CharRange, 4> kWordChars{{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}};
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

bool has_all_scripts(const Flags& flags) { return flags.lark && !flags.ascii; }

std::span<const CharRange> digit_chars(const Flags& flags) {
  if (!has_all_scripts(flags)) return kDigits;
  static const Ranges digits = unicode_property("Nd").value_or(Ranges());
  return digits;
}

std::span<const CharRange> space_chars(const Flags& flags) {
  if (!has_all_scripts(flags)) return std::span(kSpaces).first(flags.lark ? 2 : kSpaces.size());
  static const Ranges spaces = unicode_property("White_Space").value_or(Ranges());
  return spaces;
}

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

// Reads a named class, a character or a range. The first goes to `members`, with its other cases,
// and the others to `listed`.
void read_member(Cursor& cursor, const Flags& flags, Ranges& listed, Ranges& members,
                 bool has_operations) {
  spend();
  const auto read_named_class = [&] {
    return read_class_escape(cursor, flags, members) ||
           read_posix_class(cursor, flags.ignore_case, members);
  };
  const auto take_dash = [&] {
    return (!has_operations || cursor.peek(1) != '-') && cursor.take("-");
  };
  if (read_named_class()) {
    // A class cannot bound a range, so a dash beside one is itself.
    if (take_dash()) listed.push_back({'-', '-'});
    return;
  }
  const std::size_t start = cursor.offset();
  const char32_t first = read_character(cursor);
  char32_t last = first;
  if (cursor.rest().size() > 1 && cursor.peek(1) != ']' && take_dash()) {
    if (read_named_class()) {
      listed.push_back({'-', '-'});
    } else {
      last = read_character(cursor);
    }
  }
  if (last < first) cursor.fail(start, "this range ends before it starts");
  listed.push_back({first, last});
}

void add_listed(Ranges listed, const Flags& flags, Ranges& members) {
  add(listed, false, members);
  // This drops surrogates.
  if (flags.ignore_case) fold_and_add(std::move(listed), true, false, members);
}

// Rust's classes, which nest and have the operations &&, -- and ~~. Those bind equally, from the
// left, and less than a list of members does.
class SetReader {
 public:
  SetReader(Cursor& cursor, const Flags& flags) : cursor_(cursor), flags_(flags) {}

  // Nothing, and no move, unless a class with such syntax comes next and is well formed. Python
  // reads any other, in which a bracket or a doubled sign is only a member.
  std::optional<Ranges> read() {
    const std::size_t start = cursor_.offset();
    std::optional<Ranges> set;
    try {
      set = read_set();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::syntax && error.code() != ErrorCode::unsupported) throw;
      spend(cursor_.offset() / 16 + 64);
    }
    if (set && is_compound_) return set;
    cursor_.move_to(start);
    return std::nullopt;
  }

 private:
  static Ranges without(const Ranges& kept, const Ranges& removed) {
    Ranges outside = regular::invert(kept);
    add(removed, false, outside);
    regular::normalize(outside);
    return regular::invert(outside);
  }

  static Ranges combine(char sign, const Ranges& left, const Ranges& right) {
    if (sign == '&') return without(left, regular::invert(right));
    Ranges result = without(left, right);
    if (sign == '~') add(without(right, left), false, result);
    regular::normalize(result);
    return result;
  }

  bool at_operation() const {
    return cursor_.peek() == cursor_.peek(1) &&
           "&-~"sv.find(cursor_.peek()) != std::string_view::npos;
  }

  std::optional<Ranges> read_set() {
    const Nested nested;
    cursor_.take("[");
    const bool negated = cursor_.take("^");
    std::optional<Ranges> set = read_union(true);
    while (set && !cursor_.take("]")) {
      const char sign = cursor_.peek();
      cursor_.move_to(cursor_.offset() + 2);
      is_compound_ = true;
      const std::optional<Ranges> operand = read_union(false);
      set = operand ? std::optional(combine(sign, *set, *operand)) : std::nullopt;
    }
    return set && negated ? regular::invert(*set) : set;
  }

  // Stops at a closing bracket or an operation.
  std::optional<Ranges> read_union(bool is_first) {
    const std::size_t start = cursor_.offset();
    Ranges listed;
    Ranges members;
    while (!at_operation() && (cursor_.peek() != ']' || (is_first && cursor_.offset() == start))) {
      if (cursor_.at_end()) return std::nullopt;
      if (cursor_.peek() != '[') {
        read_member(cursor_, flags_, listed, members, true);
      } else if (!read_posix_class(cursor_, flags_.ignore_case, members)) {
        const std::optional<Ranges> inner = read_set();
        if (!inner) return std::nullopt;
        add(*inner, false, members);
        is_compound_ = true;
      }
    }
    if (cursor_.offset() == start) return std::nullopt;
    add_listed(std::move(listed), flags_, members);
    regular::normalize(members);
    return members;
  }

  Cursor& cursor_;
  const Flags& flags_;
  bool is_compound_ = false;
};

}  // namespace

std::span<const CharRange> word_chars(const Flags& flags) {
  return has_all_scripts(flags) ? std::span<const CharRange>(unicode_word_chars()) : kWordChars;
}

bool read_class_escape(Cursor& cursor, const Flags& flags, Ranges& members) {
  const std::size_t start = cursor.offset();
  const char letter = cursor.peek(1);
  if (cursor.peek() != '\\' || "dDwWsSpP"sv.find(letter) == std::string_view::npos) return false;
  cursor.move_to(start + 2);
  const bool negated = letter < 'a';
  switch (letter | 0x20) {
    case 'd':
      add(digit_chars(flags), negated, members);
      break;
    case 'w':
      add(word_chars(flags), negated, members);
      break;
    case 's':
      add(space_chars(flags), negated, members);
      break;
    default:
      fold_and_add(read_property(cursor, start), flags.ignore_case, negated, members);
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

BracketClass read_bracket_class(Cursor& cursor, const Flags& flags) {
  if (flags.lark) {
    if (std::optional<Ranges> set = SetReader(cursor, flags).read())
      return {std::move(*set), false};
  }
  const std::size_t start = cursor.offset();
  cursor.take("[");
  const bool negated = cursor.take("^");
  const std::size_t first_member = cursor.offset();
  Ranges listed;
  Ranges members;
  listed.reserve(8);
  while (cursor.peek() != ']' || (cursor.offset() == first_member &&
                                  (flags.lark || bracket_is_member(cursor.rest().substr(1))))) {
    if (cursor.at_end()) cursor.fail(start, "this character class is never closed");
    read_member(cursor, flags, listed, members, false);
  }
  cursor.take("]");
  add_listed(std::move(listed), flags, members);
  return {std::move(members), negated};
}

}  // namespace guideway::regex

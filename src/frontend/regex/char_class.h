#pragma once

#include <array>
#include <span>

#include "frontend/regex/cursor.h"
#include "frontend/regex/flags.h"
#include "frontend/regex/unicode.h"

namespace guideway::regex {

inline constexpr std::array<regular::CharRange, 3> kLineTerminators{
    {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}};

// The members of \w.
std::span<const regular::CharRange> word_chars(const Flags& flags);

// Reads \d, \w, \s, \p{...} or the negation of one, if that comes next, and adds its members.
bool read_class_escape(Cursor& cursor, const Flags& flags, Ranges& members);

// Reads one character, plain or escaped. The result may be a surrogate.
char32_t read_character(Cursor& cursor);

struct BracketClass {
  Ranges members;  // In any order, with the surrogates that are listed.
  bool negated;
};

BracketClass read_bracket_class(Cursor& cursor, const Flags& flags);

}  // namespace guideway::regex

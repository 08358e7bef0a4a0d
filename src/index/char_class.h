#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "regular/char_set.h"

namespace guideway::index {

// Characters fall into 58 classes, chosen so that most patterns take or refuse a class as a whole.
// The choice decides only how much of a scan goes quickly, never its result: tokens with a class
// that a pattern splits are walked byte by byte.
using CharClass = std::uint8_t;
using Classes = std::uint64_t;  // One bit for each class.

enum : CharClass {
  kExempt,      // A token's first character, which never counts. Every test passes it.
  kMalformed,   // Not UTF-8, or after what is not.
  kUnfinished,  // The first bytes of a character that may yet fall into several classes.
  kLowerHex,
  kLowerRest,
  kUpperHex,
  kUpperRest,
  kDigit,
  kOtherControl,
  kPageBreak,  // Vertical tab and form feed.
  kWideSpace,  // The spaces and line ends beyond ASCII.
  kFirstScript,
  kOtherWide = kFirstScript + 9,  // Beyond ASCII, and in no other class.
  kFirstSingle,  // From here on, each remaining ASCII character has a class of its own.
  kClassCount = kFirstSingle + 37,
};

constexpr Classes bit(CharClass char_class) { return Classes{1} << char_class; }

inline constexpr Classes kLower = bit(kLowerHex) | bit(kLowerRest);
inline constexpr Classes kUpper = bit(kUpperHex) | bit(kUpperRest);
inline constexpr Classes kWideGlyphs = bit(kOtherWide + 1) - bit(kFirstScript);
inline constexpr Classes kWide = kWideGlyphs | bit(kWideSpace);
// Every class that is a set of code points.
inline constexpr Classes kCharacters = bit(kClassCount) - bit(kLowerHex);

inline constexpr std::array<CharClass, 128> kAsciiClasses = [] {
  std::array<CharClass, 128> classes{};
  const auto assign = [&](int first, int last, CharClass char_class) {
    for (int c = first; c <= last; ++c) classes[c] = char_class;
  };
  assign(0x00, 0x08, kOtherControl);
  assign(0x0B, 0x0C, kPageBreak);
  assign(0x0E, 0x1F, kOtherControl);
  assign('0', '9', kDigit);
  assign('A', 'F', kUpperHex);
  assign('G', 'Z', kUpperRest);
  assign('a', 'f', kLowerHex);
  assign('g', 'z', kLowerRest);
  CharClass single = kFirstSingle;
  for (CharClass& char_class : classes) {
    if (char_class == kExempt) char_class = single++;
  }
  return classes;
}();
static_assert(kAsciiClasses.back() + 1 == kClassCount);

constexpr Classes classes_of(std::string_view ascii) {
  Classes classes = 0;
  for (const char c : ascii) classes |= bit(kAsciiClasses[c]);
  return classes;
}

// The one class of these characters beyond ASCII, or else kUnfinished.
CharClass wide_class(char32_t first, char32_t last);

// How some characters lie across the classes.
struct ClassCoverage {
  Classes touched = 0;  // The classes with some character among them.
  Classes whole = 0;    // Those with all.
};

// Counts the characters of each class in some disjoint sets, to find the classes that they fill
// between them.
class ClassCounts {
 public:
  void add(const regular::CharSet& chars);
  void add(const ClassCounts& other);
  ClassCoverage coverage() const;
  // Those of these classes that have all their characters here.
  Classes whole_among(Classes classes) const;

 private:
  std::array<std::uint64_t, 2> ascii_{};
  std::array<std::uint32_t, kFirstSingle - kWideSpace> wide_{};  // Counts, from kWideSpace on.
};

}  // namespace guideway::index

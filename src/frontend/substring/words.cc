#include "frontend/substring/words.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/regex/unicode.h"
#include "support/work.h"

namespace guideway::substring {
namespace {

using regular::CharRange;

constexpr std::size_t kLongestWord = 256;
constexpr char32_t kJoiner = 0x200D;
constexpr CharRange kFlagLetters{0x1F1E6, 0x1F1FF};

// What stays with the character before it, though it is no mark.
constexpr std::array<CharRange, 7> kAttached{{
    {0xAD, 0xAD},        // The soft hyphen.
    {0x1160, 0x11FF},    // Hangul vowels and finals, as letters of their own.
    {0x200C, kJoiner},   // The joiner and non-joiner.
    {0xD7B0, 0xD7FF},    // More such Hangul.
    {0xFF9E, 0xFF9F},    // Half-width sound marks.
    {0x1F3FB, 0x1F3FF},  // Skin tones.
    {0xE0020, 0xE007F},  // The tags of flags.
}};

constexpr std::array<CharRange, 12> kUnspaced{{
    {0xE00, 0x109F},     // Thai, Lao, Tibetan and Myanmar.
    {0x1100, 0x115F},    // Hangul initials.
    {0x1780, 0x17FF},    // Khmer.
    {0x1950, 0x19FF},    // Tai Le and New Tai Lue.
    {0x1A20, 0x1AAF},    // Tai Tham.
    {0x2E80, 0xA4CF},    // Han, kana, Bopomofo and Yi.
    {0xA960, 0xAADF},    // Javanese, Cham, Tai Viet, and more Hangul and Myanmar.
    {0xAC00, 0xD7AF},    // Hangul syllables.
    {0xF900, 0xFAFF},    // More Han.
    {0xFF66, 0xFFDC},    // Half-width kana and Hangul.
    {0x1AFF0, 0x1B2FF},  // More kana, and Nushu.
    {0x20000, 0x3FFFF},  // More Han.
}};

enum class Role : std::uint8_t { alone, letter, flag_letter, attached };

bool is_in(std::span<const CharRange> ranges, char32_t c) {
  const auto range = std::ranges::lower_bound(ranges, c, {}, &CharRange::last);
  return range != ranges.end() && range->first <= c;
}

regex::Ranges category(std::string_view name) {
  return regex::unicode_property(name).value_or(regex::Ranges());
}

Role role_of(char32_t c) {
  if (c < 0x80) {
    const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    return is_letter || (c >= '0' && c <= '9') || c == '_' ? Role::letter : Role::alone;
  }
  static const regex::Ranges marks = category("M");
  static const regex::Ranges letters = category("L");
  static const regex::Ranges digits = category("Nd");
  if (is_in(marks, c) || is_in(kAttached, c)) return Role::attached;
  if (is_in({&kFlagLetters, 1}, c)) return Role::flag_letter;
  if (is_in(digits, c)) return Role::letter;
  return !is_in(kUnspaced, c) && is_in(letters, c) ? Role::letter : Role::alone;
}

// Whether the character at this place makes one word of the open one and the next.
bool is_link(std::u32string_view text, std::size_t place) {
  const char32_t c = text[place];
  const bool needs_digit = c == '-' || c == '/' || c == ':';
  if ((!needs_digit && c != '.' && c != '@') || place + 1 == text.size()) return false;
  const auto is_digit = [](char32_t other) { return other >= '0' && other <= '9'; };
  return role_of(text[place + 1]) == Role::letter &&
         (!needs_digit || is_digit(text[place - 1]) || is_digit(text[place + 1]));
}

}  // namespace

void cut_between_words(regular::CutText& text) {
  // Nothing is remembered from before a cut, which is what cuts_follow_text asks.
  text.cuts_follow_text = true;
  std::size_t start = 0;
  Role open = Role::alone;  // What may still be joined by its like.
  for (std::size_t i = 0; i < text.chars.size(); ++i) {
    if (i % 8 == 0) spend();
    const bool may_join = i > 0 && i - start < kLongestWord;
    const bool links = may_join && open == Role::letter && is_link(text.chars, i);
    const Role role = links ? Role::letter : role_of(text.chars[i]);
    const bool is_joined = may_join && (role == Role::attached || text.chars[i - 1] == kJoiner ||
                                        (role == open && role != Role::alone));
    if (!is_joined) {
      text.cut(start = i);
      open = role;
    } else if (role != Role::attached) {
      open = role == Role::letter ? role : Role::alone;
    }
  }
}

}  // namespace guideway::substring

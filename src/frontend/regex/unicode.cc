#include "frontend/regex/unicode.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "frontend/regex/emoji.h"
#include "regular/char_sets.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

using regular::CharRange;

// Every block with characters in it, less the two planes that are all for private use.
constexpr std::array<CharRange, 3> kInUse{{{0, 0xD7FF}, {0xE000, 0x3FFFF}, {0xE0000, 0xE0FFF}}};
constexpr std::array<CharRange, 2> kPrivatePlanes{{{0xF0000, 0xFFFFD}, {0x100000, 0x10FFFD}}};

// ECMA-262's names of the general categories, each followed by the short name that RE2 knows.
constexpr std::string_view kCategories =
    " Letter=L Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt Cased_Letter=LC"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc"
    " Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl Other_Number=No"
    " Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd Open_Punctuation=Ps"
    " Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf Other_Punctuation=Po"
    " Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So Separator=Z"
    " Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp Other=C Control=Cc cntrl=Cc"
    " Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn ";

// A property as the inside of an RE2 class. Unassigned characters are reached only by `inverted`.
struct Definition {
  std::string_view name;
  std::string_view members;
  bool inverted = false;
};

constexpr std::array<Definition, 8> kDerivedProperties{{
    {"Any", R"(\x{D800})", true},
    {"ASCII", R"(\x00-\x7F)"},
    {"ASCII_Hex_Digit", "0-9A-Fa-f"},
    {"White_Space", R"(\t-\r\x85\pZ)"},
    {"Assigned", R"(\pL\pM\pN\pP\pS\pZ\pC)"},
    {"Cn", R"(\pL\pM\pN\pP\pS\pZ\pC)", true},
    {"C", R"(\pL\pM\pN\pP\pS\pZ)", true},
    {"LC", R"(\p{Lu}\p{Ll}\p{Lt})"},
}};

std::string spell_out(std::span<const CharRange> ranges) {
  std::string text;
  for (const CharRange& range : ranges) {
    for (char32_t c = range.first; c <= range.last; ++c) append_utf8(text, c);
  }
  return text;
}

void add_characters(std::string_view text, Ranges& ranges) {
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t c = read_utf8(text, offset).value_or(0);
    if (!ranges.empty() && ranges.back().last + 1 == c) {
      ranges.back().last = c;
    } else {
      ranges.push_back({c, c});
    }
  }
}

// The characters of `text` that an RE2 class matches. Nothing if RE2 rejects the class.
std::optional<Ranges> read_off(std::string_view members, bool fold_case, std::string_view text) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_case_sensitive(!fold_case);
  // Two anchored patterns in turn are quicker than a search, which also runs backwards.
  const RE2 outside(fmt::format("[^{}]*", members), options);
  const RE2 inside(fmt::format("[{}]+", members), options);
  if (!outside.ok() || !inside.ok()) return std::nullopt;
  Ranges ranges;
  re2::StringPiece rest(text.data(), text.size());
  while (RE2::Consume(&rest, outside)) {
    const char* start = rest.data();
    if (!RE2::Consume(&rest, inside)) break;
    add_characters({start, rest.data()}, ranges);
  }
  return ranges;
}

std::optional<Ranges> read_off_everywhere(std::string_view members, bool fold_case) {
  static const std::string text = spell_out(kInUse) + "\U000F0000";
  std::optional<Ranges> ranges = read_off(members, fold_case, text);
  if (ranges && !ranges->empty() && ranges->back().last == kPrivatePlanes[0].first) {
    ranges->pop_back();
    ranges->insert(ranges->end(), kPrivatePlanes.begin(), kPrivatePlanes.end());
  }
  return ranges;
}

std::optional<Ranges> read_property(std::string_view name) {
  const auto derived = std::ranges::find(kDerivedProperties, name, &Definition::name);
  if (derived == kDerivedProperties.end()) {
    return read_off_everywhere(fmt::format(R"(\p{{{}}})", name), false);
  }
  const Ranges ranges = read_off_everywhere(derived->members, false).value_or(Ranges());
  return derived->inverted ? regular::invert(ranges) : ranges;
}

// The name under which a property is read, or "" if it is malformed.
std::string_view canonical_name(std::string_view name) {
  const std::size_t equals = name.find('=');
  const bool has_key = equals != std::string_view::npos;
  const std::string_view key = name.substr(0, equals);
  if (has_key) name.remove_prefix(equals + 1);
  const auto is_letter = [](char c) {
    return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  if (!std::ranges::all_of(name, is_letter)) return {};

  const std::size_t at = kCategories.find(fmt::format(" {}=", name));
  if (at != std::string_view::npos) {
    name = kCategories.substr(at + name.size() + 2);
    name = name.substr(0, name.find(' '));
  }
  const bool is_category = kCategories.find(fmt::format("={} ", name)) != std::string_view::npos;
  const bool key_fits =
      is_category ? key == "General_Category" || key == "gc" : key == "Script" || key == "sc";
  return !has_key || key_fits ? name : std::string_view();
}

// The two characters outside ASCII that fold to ASCII letters are the Kelvin sign and the long s.
void add_other_cases_of_ascii(Ranges& ranges) {
  for (const CharRange range : Ranges(ranges)) {
    for (const char32_t a : {U'A', U'a'}) {
      const char32_t first = std::max(range.first, a);
      const char32_t last = std::min<char32_t>(range.last, a + 25);
      if (first > last) continue;
      ranges.push_back({first ^ 0x20, last ^ 0x20});
      if ((first | 0x20) <= 'k' && 'k' <= (last | 0x20)) ranges.push_back({0x212A, 0x212A});
      if ((first | 0x20) <= 's' && 's' <= (last | 0x20)) ranges.push_back({0x17F, 0x17F});
    }
  }
}

// Every character that has another case, and some that have none.
const Ranges& cased_characters() {
  static const Ranges cased =
      read_off_everywhere(R"(\p{Lu}\p{Ll}\p{Lt}\p{Nl}\x{24B6}-\x{24CF})", true).value_or(Ranges());
  return cased;
}

}  // namespace

bool is_among(const Ranges& ranges, char32_t c) {
  const auto next = std::ranges::lower_bound(ranges, c, {}, &CharRange::last);
  return next != ranges.end() && next->first <= c;
}

std::optional<Ranges> unicode_property(std::string_view name) {
  if (std::optional<Ranges> emoji = emoji_property(name)) return emoji;
  static std::mutex mutex;
  static std::map<std::string, Ranges, std::less<>> known;
  name = canonical_name(name);
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(name); found != known.end()) return found->second;
  std::optional<Ranges> ranges = read_property(name);
  if (ranges) known.emplace(name, *ranges);
  return ranges;
}

const Ranges& unicode_word_chars() {
  // The last four ranges are the letters in circles and squares, which count as alphabetic.
  static const Ranges word =
      read_off_everywhere(R"(\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200C}\x{200D}\x{24B6}-\x{24E9})"
                          R"(\x{1F130}-\x{1F149}\x{1F150}-\x{1F169}\x{1F170}-\x{1F189})",
                          false)
          .value_or(Ranges());
  return word;
}

void add_other_cases(Ranges& ranges) {
  regular::normalize(ranges);
  if (ranges.empty() || ranges.back().last < 128) {
    add_other_cases_of_ascii(ranges);
    return;
  }
  const Ranges& cased = cased_characters();
  std::string members;
  for (const CharRange& range : ranges) {
    const auto next = std::ranges::lower_bound(cased, range.first, {}, &CharRange::last);
    if (next == cased.end() || next->first > range.last) continue;
    members += fmt::format(R"(\x{{{:X}}}-\x{{{:X}}})", std::uint32_t{range.first},
                           std::uint32_t{range.last});
  }
  if (members.empty()) return;
  static const std::string text = spell_out(cased);
  spend(text.size() / 4 + 8 * members.size());
  const Ranges others = read_off(members, true, text).value_or(Ranges());
  ranges.insert(ranges.end(), others.begin(), others.end());
}

}  // namespace guideway::regex

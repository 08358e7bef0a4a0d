#include "frontend/schema/formats.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "frontend/regex/regex.h"
#include "support/format.h"

namespace guideway::schema {
namespace {

using regular::Expr;
using regular::Store;

// A format is written as a pattern, following the grammar of the document that defines it. A piece
// that stands alone is in a group, so that it can be put anywhere.

// Models loop on endless digits, so what is generated has at most as many as a 64-bit count.
constexpr std::string_view kFewDigits = R"(\d{1,20})";
constexpr std::string_view kAnyDigits = R"(\d+)";

// RFC 3339

std::string date_pattern(bool with_year_zero) {
  constexpr std::string_view kMultipleOfFour = "(0[48]|[2468][048]|[13579][26])";
  return fmt::format(
      R"((({0})-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31))"
      R"(|(\d\d{1}|{1}00{2})-02-29))",
      with_year_zero ? R"(\d{4})" : R"([1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])", kMultipleOfFour,
      with_year_zero ? "|0000" : "");
}

std::string time_pattern(std::string_view seconds, std::string_view digits) {
  return fmt::format(R"(({0}:({1})(\.{2})?([Zz]|[+-]{0})))", R"(([01]\d|2[0-3]):[0-5]\d)", seconds,
                     digits);
}

// A leap second falls at 23:59:60 in UTC, so its local time fixes its offset. To allow it under
// every offset, the automaton would have to tell all 1,440 minutes of an ordinary time apart, and
// each state costs a scan of the vocabulary. Every time zone in use is a whole number of quarter
// hours. Each digit of the fraction takes a state for every offset, so it ends at nanoseconds.
const Expr* leap_seconds(Store& store) {
  constexpr int kDay = 24 * 60;
  const auto clock = [](int minutes) {
    return fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
  };
  const Expr* second = regex::full_match(store, R"(:60(\.\d{1,9})?)");
  std::vector<const Expr*> options;
  for (int ahead = 0; ahead < kDay; ahead += 15) {
    const Expr* offset = ahead == 0 ? regex::full_match(store, "[Zz]|[+-]00:00")
                                    : store.either(store.literal("+" + clock(ahead)),
                                                   store.literal("-" + clock(kDay - ahead)));
    options.push_back(store.sequence(
        std::array{store.literal(clock((ahead + kDay - 1) % kDay)), second, offset}));
  }
  return store.either(options);
}

std::string duration_pattern(std::string_view digits) {
  const std::string time = fmt::format("T({0}S|{0}M({0}S)?|{0}H({0}M({0}S)?)?)", digits);
  return fmt::format("P({0}W|({0}D|{0}M({0}D)?|{0}Y({0}M({0}D)?)?)({1})?|{1})", digits, time);
}

// RFC 3986 and RFC 3987

constexpr std::string_view kIpv4 =
    R"(((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))";
constexpr std::string_view kPercentEncoded = "%[0-9A-Fa-f]{2}";
constexpr std::string_view kUnreservedOrSubDelimiter = R"(\w\-.~!$&'()*+,;=)";
constexpr std::string_view kPrivateUse = R"(\uE000-\uF8FF\u{F0000}-\u{FFFFD}\u{100000}-\u{10FFFD})";

// The characters beyond ASCII that an IRI may hold anywhere.
std::string international_chars() {
  std::string members = R"(\xA0-\uD7FF\uF900-\uFDCF\uFDF0-\uFFEF\u{E1000}-\u{EFFFD})";
  for (int plane = 1; plane <= 13; ++plane) {
    members += fmt::format(R"(\u{{{0:X}0000}}-\u{{{0:X}FFFD}})", plane);
  }
  return members;
}

std::string ipv6_pattern() {
  constexpr std::string_view kGroup = "[0-9A-Fa-f]{1,4}";
  // Exactly `count` groups, of which the last two may be written as an IPv4 address.
  const auto last_groups = [&](int count) {
    if (count < 2) return std::string(count == 1 ? kGroup : "");
    return fmt::format("({0}:){{{1}}}({0}:{0}|{2})", kGroup, count - 2, kIpv4);
  };
  std::string options = last_groups(8) + "|::" + last_groups(7);
  for (int after = 0; after < 7; ++after) {
    options += fmt::format("|({0}(:{0}){{0,{1}}})?::{2}", kGroup, 6 - after, last_groups(after));
  }
  return "(" + options + ")";
}

enum class Script : std::uint8_t { ascii, international };
enum class Relative : std::uint8_t { refused, allowed };

std::string uri_pattern(Script script, Relative relative) {
  const bool is_iri = script == Script::international;
  const std::string common =
      std::string(kUnreservedOrSubDelimiter) + (is_iri ? international_chars() : "");
  const auto character = [&](std::string_view others) {
    return fmt::format("([{}{}]|{})", common, others, kPercentEncoded);
  };
  const std::string authority =
      fmt::format(R"(({}*@)?(\[({}|[Vv][0-9A-Fa-f]+\.[{}:]+)\]|{}*)(:\d*)?)", character(":"),
                  ipv6_pattern(), kUnreservedOrSubDelimiter, character(""));
  const std::string path = character(":@/") + "*";
  const std::string rooted =
      fmt::format("//{0}(/{1})?|/({2}{1})?", authority, path, character(":@"));
  const std::string scheme = "[A-Za-z][A-Za-z0-9+.-]*:";
  std::string start =
      fmt::format("({}){}({})|{}({}{})?", scheme, relative == Relative::allowed ? "?" : "", rooted,
                  scheme, character(":@"), path);
  // Without a scheme, the first segment can hold no colon.
  if (relative == Relative::allowed) start += fmt::format("|({}+(/{})?)?", character("@"), path);
  return fmt::format(R"(({})(\?{}*)?(#{}*)?)", start,
                     character(":@/?" + std::string(is_iri ? kPrivateUse : "")), character(":@/?"));
}

// RFC 6570, with the apostrophe that its errata allow.
std::string uri_template_pattern(std::string_view operators) {
  const std::string variable = fmt::format(R"({0}(\.?{0})*(:[1-9]\d{{0,3}}|\*)?)",
                                           fmt::format(R"((\w|{}))", kPercentEncoded));
  return fmt::format(R"(([!#$&-;=?-\[\]_a-z~{0}{1}]|{2}|\{{[{3}]?{4}(,{4})*\}})*)",
                     international_chars(), kPrivateUse, kPercentEncoded, operators, variable);
}

// RFC 1123 and RFC 5321

// From 1 to `longest` letters, digits and hyphens, the last of them no hyphen.
std::string label_end(int longest) {
  return fmt::format("([0-9A-Za-z-]{{0,{}}}[0-9A-Za-z])", longest - 1);
}

// Whether a label that starts with "xn--" is valid depends on the text that it decodes to, which no
// automaton of a sensible size can check. Spelling the exception out, instead of intersecting, lets
// the store forget the limit on the whole name while it is far off.
std::string label_without_punycode() {
  return fmt::format(
      "([0-9A-WYZa-wyz]{0}?|[Xx]([0-9A-MO-Za-mo-z]{1}?|-{1}|[Nn]([0-9A-Za-z]{2}?|-[0-9A-Za-z]{3}?)?"
      ")?)",
      label_end(62), label_end(61), label_end(60), label_end(59));
}

std::string hostname_pattern(std::string_view label) {
  return fmt::format(R"((?=[^]{{0,253}}$){0}(\.{0})*)", label);
}

std::string email_pattern() {
  return fmt::format(R"(({0}(\.{0})*|"([ !#-\[\]-~]|\\[ -~])*")@({1}(\.{1})*|\[({2}|IPv6:{3})\]))",
                     R"([\w!#$%&'*+/=?^`{|}~-]+)", "[0-9A-Za-z](-*[0-9A-Za-z])*", kIpv4,
                     ipv6_pattern());
}

// RFC 4122 and RFC 6901

std::string uuid_pattern(std::string_view version, std::string_view variant = "[89ABab]") {
  return fmt::format("{0}{{8}}-{0}{{4}}-{1}{0}{{3}}-{2}{0}{{3}}-{0}{{12}}", "[0-9A-Fa-f]", version,
                     variant);
}

constexpr std::string_view kJsonPointer = "(/([^~]|~[01])*)?";

std::string relative_json_pointer_pattern(std::string_view levels) {
  return fmt::format("{}(#|{})", levels, kJsonPointer);
}

struct Format {
  std::string_view name;
  std::string (*generated)();
  std::string (*superset)() = nullptr;  // Null where every valid string is generated.
};

constexpr std::array<Format, 19> kFormats{{
    // Python and many databases have no year 0.
    {"date", [] { return date_pattern(false); }, [] { return date_pattern(true); }},
    {"time", [] { return time_pattern(R"([0-5]\d)", kFewDigits); },
     [] { return time_pattern(R"([0-5]\d|60)", kAnyDigits); }},
    {"duration", [] { return duration_pattern(kFewDigits); },
     [] { return "(?i)" + duration_pattern(kAnyDigits); }},
    // The drafts name different grammars for an address, and validators stretch them further.
    {"email", email_pattern, [] { return std::string("[^]+@[^]+"); }},
    {"hostname", [] { return hostname_pattern(label_without_punycode()); },
     [] { return hostname_pattern("[0-9A-Za-z]" + label_end(62) + "?"); }},
    {"ipv4", [] { return std::string(kIpv4); }},
    {"ipv6", ipv6_pattern},
    {"uri", [] { return uri_pattern(Script::ascii, Relative::refused); }},
    {"uri-reference", [] { return uri_pattern(Script::ascii, Relative::allowed); }},
    {"iri", [] { return uri_pattern(Script::international, Relative::refused); }},
    {"iri-reference", [] { return uri_pattern(Script::international, Relative::allowed); }},
    // The grammar reserves five operators that mean nothing yet.
    {"uri-template", [] { return uri_template_pattern("+#./;?&"); },
     [] { return uri_template_pattern("+#./;?&=,!@|"); }},
    {"uuid", [] { return uuid_pattern("[0-9A-Fa-f]", "[0-9A-Fa-f]"); }},
    {"uuid1", [] { return uuid_pattern("1"); }},
    {"uuid3", [] { return uuid_pattern("3"); }},
    {"uuid4", [] { return uuid_pattern("4"); }},
    {"uuid5", [] { return uuid_pattern("5"); }},
    {"json-pointer", [] { return std::string(kJsonPointer); }},
    // Only draft 2020-12 allows the index to be shifted.
    {"relative-json-pointer", [] { return relative_json_pointer_pattern(R"((0|[1-9]\d{0,19}))"); },
     [] { return relative_json_pointer_pattern(R"((0|[1-9]\d*)([+-](0|[1-9]\d*))?)"); }},
}};

enum class Bound : std::uint8_t { generated, superset };

const Expr* language(Store& store, std::string_view name, Bound bound) {
  return store.cached(
      bound == Bound::generated ? "format" : "superset", name, [&]() -> const Expr* {
        if (name == "date-time") {
          return store.sequence(std::array{language(store, "date", bound),
                                           regex::full_match(store, "[Tt]"),
                                           language(store, "time", bound)});
        }
        const auto format = std::ranges::find(kFormats, name, &Format::name);
        if (format == kFormats.end()) return nullptr;
        if (bound == Bound::superset) {
          return format->superset != nullptr ? regex::full_match(store, format->superset())
                                             : language(store, name, Bound::generated);
        }
        const Expr* generated = regex::full_match(store, format->generated());
        return name == "time" ? store.either(generated, leap_seconds(store)) : generated;
      });
}

}  // namespace

const Expr* format_language(Store& store, std::string_view name) {
  return language(store, name, Bound::generated);
}

const Expr* format_superset(Store& store, std::string_view name) {
  return language(store, name, Bound::superset);
}

}  // namespace guideway::schema

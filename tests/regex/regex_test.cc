#include "frontend/regex/regex.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "guideway/error.h"
#include "regular/model.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

struct Case {
  std::string pattern;
  std::vector<std::string> accepted;
  std::vector<std::string> rejected;
};

class RegexTest : public testing::Test {
 protected:
  void check(const std::vector<Case>& cases, bool anywhere = false) {
    for (const Case& test : cases) {
      SCOPED_TRACE(test.pattern);
      const auto* expr = anywhere ? search(store, test.pattern) : full_match(store, test.pattern);
      for (const std::string& text : test.accepted) EXPECT_TRUE(store.matches(expr, text)) << text;
      for (const std::string& text : test.rejected) EXPECT_FALSE(store.matches(expr, text)) << text;
    }
  }

  void expect_error(const std::string& pattern, ErrorCode code, std::size_t column,
                    std::size_t line = 1) {
    try {
      full_match(store, pattern);
      ADD_FAILURE() << pattern;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code) << pattern;
      EXPECT_EQ(error.location().line, line) << pattern;
      EXPECT_EQ(error.location().column, column) << pattern;
    }
  }

  regular::Store store;
};

TEST_F(RegexTest, ClassesFollowEcma) {
  check({{R"(\d\w)", {"1_", "0z"}, {"٤a", "1é"}},
         {R"(\s)", {" ", "\v", "\u00A0", "\uFEFF", "\u2029"}, {"\u0085", "\u200B"}},
         {".", {"a", "🦊", "\u0085"}, {"\n", "\r", "\u2028"}},
         {R"([^а-я\d]+)", {"Яё", "日本", "٤"}, {"aя", "1"}},
         {R"([\s\S][^][\b])", {"\n\n\b"}, {"\n\nb"}},
         {"a|[]", {"a"}, {"", "[]"}},
         {R"([^\W\d])", {"a", "_"}, {"1", "-"}}});
}

TEST_F(RegexTest, Escapes) {
  check({{R"(\x41\u0042\u{1F98A}\x{43}\U00000044)", {"AB🦊CD"}, {}},
         {R"(\uD83E\uDD8A{2})", {"🦊🦊"}, {"🦊"}},
         {R"([\uD83E\uDD8A-\uD83E\uDD8C])", {"🦋"}, {"🦍"}},
         {R"(\uD83E\u0041|b)", {"b"}, {"A"}},
         {R"(\cJ\cj\t\a\f\v\r\101\012)", {"\n\n\t\a\f\v\rA\n"}, {}},
         {R"(\0)", {std::string(1, '\0')}, {"0"}},
         {std::string("a\0b", 3), {std::string("a\0b", 3)}, {"a"}}});
}

TEST_F(RegexTest, HalvesOfSurrogatePairsAreCodeUnits) {
  check({{R"(\uD83E[\uDD80-\uDD97])", {"🦊"}, {"🤖", "😀", ""}},
         {R"((?i)[\uD83D\uD83E][\uDC00-\uDFFF]k)", {"🦊K", "😀k"}, {"🌍k"}},
         {R"((?:[\uD800-\uDBFF][\uDC00-\uDFFF]|a){2,1000})", {"🦊a", "𝒳🦊"}, {"🦊", "éa"}},
         {R"(\uD83D(?:\uDC4D(?:\uD83C[\uDFFB-\uDFFF])?|[\uDE00\uDE01]))",
          {"👍", "👍🏽", "😁"},
          {"😁🏽", "🏽"}},
         {R"(\uD83E[\uD000-\uDFFF])", {"🦊"}, {"\uD000"}},
         {R"([\uD83C-\uDBFF\uDC00-\uDFFF]+)", {"🦊", "🌍🦊"}, {"𝒳", "\uE000", ""}},
         {R"([^\uD800-\uDFFF]*)", {"aé\uFFFD"}, {"🦊"}},
         {R"([a\uD800-\uDFFF]{2,3})", {"🦊", "a🦊", "aaa"}, {"a", "🦊🦊"}},
         {R"(\uD83E.)", {"🦊"}, {"😀", "🦊a"}},
         {R"(\uD83E(?!\uDD8A)[\uDC00-\uDFFF])", {"🦋"}, {"🦊"}},
         {R"(\S(?<=\uD83E)\S)", {"🦊"}, {"😀", "ab"}},
         {R"((?:\p{L}|😀|\uD83E[\uDD8A])+)", {"𝒳😀🦊"}, {"😁"}},
         {R"([^\p{L}\uD83E])", {"😀", "1"}, {"𝒳", "🦊"}},
         // These name no half, and so are about code points.
         {R"([\u0020-\uD7FF\uE000-\uFFFF]+)", {"a\uE000"}, {"🦊"}},
         {R"([\u0080-\uFFFF]+)", {"é"}, {"🦊"}},
         {R"([\uD800\uDC00-\uDBFF\uDFFF])", {"🦊"}, {"a"}},
         {R"(\\uD83E.)", {R"(\uD83E🦊)"}, {}}});
  check({{R"([\uD800-\uDBFF])", {"a🦊b"}, {"ab"}},
         {R"(\uDD8Ab)", {"a🦊b"}, {"a🦋b"}},
         {R"(^(?!.*[\uD800-\uDFFF]).+$)", {"ab"}, {"a🦊"}}},
        true);
  expect_error(R"([\uD800-\uDFFF]{1,101})", ErrorCode::unsupported, 16);
  expect_error(R"((\uDD8A\uD83E)*)", ErrorCode::unsupported, 15);
}

TEST_F(RegexTest, EmojiProperties) {
  check({{R"(\p{Emoji})", {"🦊", "#", "9", "©"}, {"a", "\u200D"}},
         {R"(\p{Emoji_Presentation}\p{EPres})", {"🦊⌚"}, {"🦊©"}},
         {R"(\p{Emoji_Modifier_Base}\p{Emoji_Modifier}\p{EBase}\p{EMod})",
          {"👍🏽☝🏿"},
          {"🦊🏽☝🏿"}},
         {R"(\p{Emoji_Component}\p{EComp})", {"\u200D\U000E007F"}, {"1🦊"}},
         {R"(\p{Extended_Pictographic}\p{ExtPict})", {"🦊\U0001FFFD"}, {"🦊1"}},
         {R"(\p{Regional_Indicator}\p{RI})", {"🇫🇷"}, {"FR"}},
         {R"(\P{Emoji}[^\p{Emoji}])", {"a𝒳"}, {"🦊a", "a1"}}});
}

TEST_F(RegexTest, LooseSpellings) {
  check({{R"([\w-.]+)", {"a-.b"}, {","}},
         {R"([+-\d])", {"+", "-", "5"}, {","}},
         {"[a-][-a][a-c-e]", {"---", "aae"}, {"aad"}},
         {R"({a}x{1,y}]\_\/\é)", {"{a}x{1,y}]_/é"}, {}},
         {"a{,2}b{,}", {"b{,}", "aab{,}"}, {"aaab{,}"}},
         {"[]a][^]]", {"]x", "ax"}, {"a]"}},
         {"[^][a]", {"]a", "\na"}, {"a"}},
         {"[[:upper:][:digit:]][[:^alpha:]][[:]", {"A1[", "1-:"}, {"a1[", "Aa["}},
         {"(?P<a>x)(?<é>y)(?#z)+?", {"xyy"}, {"x", "xyz"}}});
}

TEST_F(RegexTest, Flags) {
  check({{"(?i)ok-[a-c][^x]", {"OK-Cy", "o\u212A-bé"}, {"ok-aX", "ok-d1"}},
         {"(?i)σ[а-в]ſ", {"ΣБs", "ςаS"}, {"σгs"}},
         {"a(?i:b(?-i)c)d", {"aBcd"}, {"Abcd", "abCd", "abcD"}},
         {R"((?i)\w)", {"K"}, {"\u212A"}},
         {"(?s).(?-s:.)", {"\na"}, {"\n\n"}},
         {"(?m)a$\\s+^b", {"a\nb", "a\r\nb"}, {"a b", "a\n b"}},
         {"(?x) a + # letters\r\n [ ] \\# b", {"aa #b"}, {"a a #b"}}});
  EXPECT_TRUE(
      store.matches(full_match(store, "a .", {.ignore_case = true, .dot_all = true}), "A \n"));
  EXPECT_FALSE(store.matches(full_match(store, "a ."), "A b"));
}

TEST_F(RegexTest, UnicodeProperties) {
  check({{R"(\p{Lu}\p{Letter}+)", {"Émile", "A日本", "A𠀀"}, {"émile", "A1", "A🦊"}},
         {R"(\p{Script=Greek}\p{gc=Nd}\pP\P{L})", {"α٤!1"}, {"a٤!1", "α٤!a"}},
         {R"([^\p{ASCII}\p{Cn}])", {"é", "\U0010FFFD"}, {"a", "\u0378", "\U00050000"}},
         {R"(\p{C}\p{Any})", {"\u0378\U0010FFFF", "\na"}, {"aa"}},
         {R"((?i)\p{Lu})", {"a", "ж"}, {"1"}}});
}

TEST_F(RegexTest, Lookaround) {
  check({{R"((?=.*\d)[a-z\d]{3})", {"ab1", "1ab"}, {"abc"}},
         {"[a-z_]{1,4}(?<!_)", {"_a", "a__b"}, {"a_"}},
         {R"([a-z ]*\bcat\b[a-z ]*)", {"cat", "cats cat"}, {"cats", "bobcat"}},
         {"((?!ab).)*", {"ba", "acb"}, {"cab"}},
         {".*(?<=^a+(?=bc).)c", {"aabc"}, {"babc", "aacc"}}});
  EXPECT_EQ(regular::after(store, full_match(store, "[a-z_]{1,4}(?<!_)"), "abc_"), nullptr);
  EXPECT_EQ(regular::after(store, full_match(store, R"((?=.*\d)[a-z\d]{3})"), "abc"), nullptr);
}

TEST_F(RegexTest, SearchMatchesAnywhere) {
  check({{"[0-9]{2}", {"room 42b", "x\n07\n"}, {"4 2"}},
         {"^ab|yz$", {"ab--", "--yz"}, {"-ab", "yz-", "yz\n"}},
         {R"(\Aa\Z|\Ab\z)", {"a", "b"}, {"a\n", "ab"}},
         {"(^|,)a(,|$)", {"a", "x,a,y"}, {"xa", "ax"}},
         {"", {"", "a"}, {}}},
        true);
}

TEST_F(RegexTest, OrdinaryAnchorsLeaveNoLookaround) {
  EXPECT_EQ(search(store, "^(^a+$|^b$)$"), full_match(store, "a+|b"));
  EXPECT_EQ(search(store, ".*"), store.anything());
  for (const char* pattern : {"^a|b$", "(^|,)a(,|$)", "^(?!-)(?!.*--)[a-z-]+$", "^a(b$)?"}) {
    EXPECT_FALSE(store.has_lookaround(search(store, pattern))) << pattern;
  }
}

TEST_F(RegexTest, SyntaxErrorsSayWhere) {
  const std::vector<std::pair<std::string, std::size_t>> cases{
      {"é(ab", 2},   {"ab)", 3},    {"a[bc", 2},  {"[a-", 1},         {"*a", 1},    {"a**", 3},
      {"a|{2}", 3},  {"a{3,2}", 2}, {"[z-a]", 2}, {"a\\", 2},         {"\\x4", 1},  {"\\u{}", 1},
      {"(?<>a)", 1}, {"(?<a", 1},   {"(?i", 1},   {"\\u{110000}", 1}, {"\\p{L", 1}, {"\\p", 1},
      {"a(?#", 2},   {"(?i)*", 5},  {"a\xFF", 2}};
  for (const auto& [pattern, column] : cases) expect_error(pattern, ErrorCode::syntax, column);
  expect_error("(?x)a\n (b", ErrorCode::syntax, 2, 2);
}

TEST_F(RegexTest, RefusesWhatItCannotEnforce) {
  for (const char* tail : {"\\1", "\\k<n>", "(?P=n)", "*+", "(?>a)", "(?(1)a|b)", "(?R)", "\\h",
                           "\\p{sc=Emoji}", "\\p{sc=Lu}", "\\p{}", "\\p{L]|[a}", "{99999999999}"}) {
    expect_error(std::string("(a)") + tail, ErrorCode::unsupported, 4);
  }
}

TEST_F(RegexTest, DeepNestingIsALimit) {
  const auto nest = [](std::size_t depth) {
    std::string pattern(depth, '(');
    for (std::size_t i = 0; i < depth; ++i) pattern += "a|b)*c";
    return pattern;
  };
  const WorkScope scope("test", 50'000'000, 256);
  EXPECT_TRUE(store.matches(full_match(store, nest(250)), "bc"));
  EXPECT_THROW(full_match(store, nest(100'000)), Error);
}

TEST_F(RegexTest, AKnownPatternCostsNoWork) {
  const regular::Expr* first = search(store, "^[a-z]+$");
  const WorkScope scope("test", 0, 0);
  EXPECT_EQ(search(store, "^[a-z]+$"), first);
}

}  // namespace
}  // namespace guideway::regex

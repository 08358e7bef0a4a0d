#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

void check_gbnf(const std::vector<LanguageCase>& cases) { check_languages(&Compiler::ebnf, cases); }

std::string notes_on(std::string_view grammar) {
  const Constraint constraint = byte_compiler().ebnf(grammar);
  std::string notes;
  for (const Unenforced& note : constraint.unenforced())
    notes += note.reason.substr(0, note.reason.find(':')) + ";";
  return notes;
}

TEST(EbnfMacros, TagDispatchLeavesFreeTextAtTheFirstTag) {
  const std::string rules = R"( n ::= [0-9]+ ";" w ::= [a-z] ";")";
  check_gbnf({
      {R"(root ::= TagDispatch(("<n>", n), ("<w>", w),))" + rules,
       {"", "a <n", "a<n>1;b<w>c;<n>22;", "<<n>1;"},
       {"<n>", "<n>x;", "<n>1;<w>1;", "<<n>"}},
      {R"(root ::= TagDispatch(("<n>", n), loop_after_dispatch=false) "!")" + rules,
       {"!", "a<n>1;!"},
       {"<n>1;a!", "<n>1;<n>1;!"}},
      {R"(root ::= TagDispatch(("<n>", n), excludes=("</a>", "x",)) "</a>")" + rules,
       {"</a>", "<n>1;</</a>"},
       {"x</a>", "</a></a>"}},
      {R"(root ::= TagDispatch(("abc", n), ("bc", w)))" + rules, {"abc1;", "bcx;"}, {"abcx;"}},
      {R"(root ::= TagDispatch(("aa", n), ("aa", w)))" + rules, {"aa1;", "aaa;"}, {"aaa1;"}},
      {R"(root ::= TagDispatch(("abc", n), excludes=("b")))" + rules, {"ac"}, {"abc1;"}},
      {R"(root ::= TagDispatch ())", {"", "é\n"}, {"\xFF"}},
  });
  const Constraint constraint =
      byte_compiler().ebnf(R"(root ::= TagDispatch(("<think>", n)))" + rules);
  EXPECT_TRUE(matches_tokens(constraint, {'a', kThink, '1', ';', 'b'}));
  EXPECT_FALSE(matches_tokens(constraint, {'a', kThink, 'b'}));
}

TEST(EbnfMacros, TokenTagDispatchLeavesFreeTokensAtATrigger) {
  const Constraint loop = byte_compiler().ebnf(
      R"(root ::= TokenTagDispatch((257, a), (33, a), excludes=(63,)) a ::= "a")");
  EXPECT_TRUE(matches_tokens(loop, {}));
  EXPECT_TRUE(matches_tokens(loop, {0xFF, kThink, 'a', 'x', '!', 'a'}));
  EXPECT_FALSE(matches_tokens(loop, {'!', 'b'}));
  EXPECT_FALSE(matches_tokens(loop, {'?'}));
  const Constraint once = byte_compiler().ebnf(
      R"(root ::= TokenTagDispatch((33, a), loop_after_dispatch=false) a ::= "a")");
  EXPECT_TRUE(matches_tokens(once, {'x'}));
  EXPECT_TRUE(matches_tokens(once, {'x', '!', 'a'}));
  EXPECT_FALSE(matches_tokens(once, {'!', 'a', 'x'}));
}

TEST(EbnfMacros, SubstringTakesWholeChunks) {
  check_gbnf({
      {R"(root ::= "<" Substring("abc", "", "dé", "fg") ">")",
       {"<>", "<abc>", "<défg>", "<abcdéfg>"},
       {"<ab>", "<cdé>", "<abcfg>"}},
      {R"(root ::= Substring() Substring("a", "b"){2})", {"", "ba", "abab"}, {"bba"}},
  });
}

TEST(EbnfMacros, ExcludeTokenMayTakeControlTokens) {
  const auto takes = [](const std::string& arguments, TokenId token) {
    return Matcher(byte_compiler().ebnf("root ::= ExcludeToken(" + arguments + ")")).allows(token);
  };
  EXPECT_FALSE(takes("97", kThink));
  EXPECT_TRUE(takes("97, control_tokens=true", kThink));
  EXPECT_TRUE(takes("97, control_tokens=true", 'b'));
  EXPECT_FALSE(takes("97, control_tokens=true", 'a'));
  EXPECT_FALSE(takes("97, control_tokens=true", byte_vocabulary().eos_token_ids()[0]));
  EXPECT_FALSE(takes(std::to_string(kThink) + ", control_tokens=true", kThink));
}

TEST(EbnfMacros, JsonSchemaEmbedsASchema) {
  check_gbnf({
      {R"(root ::= "<" JsonSchema("{\"type\": \"integer\", \"multipleOf\": 7}")+ ">")",
       {"<14>", "<7-21>"},
       {"<>", "<15>", "< 14>"}},
      {R"(root ::= JsonSchema ("a") JsonSchema ::= "b")", {"ba"}, {}},
  });
  try {
    byte_compiler().ebnf(R"(root ::= JsonSchema("{\"items\": {\"type\": \"x\"}}"))");
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.location().pointer, "/items/type");
    EXPECT_EQ(error.location().column, 21);
  }
}

TEST(EbnfMacros, RegexFollowsXGrammar) {
  check_gbnf({
      {R"(root ::= Regex(".+", json_string=true))", {"a é\x7F"}, {"a\"", "a\\n", "a\t"}},
      {R"(root ::= Regex("a . b", flags="x"))", {"a\rb"}, {"a\nb"}},
      {R"(root ::= Regex("a.b"))", {"a\nb"}, {}},
      {R"(root ::= Regex("a.b", flags="i"))", {"A-b", "a\rb"}, {"a\nb"}},
      {R"x(root ::= Regex("[.]\\.", flags="") Regex("(?s:.)", flags=""))x",
       {"..\n"},
       {"a.a", ".aa"}},
  });
}

TEST(EbnfOptions, ALazyRuleEndsAtItsFirstMatch) {
  check_gbnf({
      {R"(root ::= a [0-9]  a[lazy] ::= .* "!")", {"x!1"}, {"x!!1", "x!y!1"}},
      {R"(root ::= a "."  a[lazy] ::= b "ab"  b ::= "" | [a-c] c  c ::= b)", {"ccaab."}, {"abab."}},
      {R"(root ::= a "."  a[lazy] ::= [a-z]*)", {"."}, {"a."}},
      {R"(root[max_chars=4] ::= a*  a[lazy] ::= "x"+ | "y" "z"*)", {"xyxx"}, {"yz", "xxxxx"}},
  });
}

TEST(EbnfOptions, ALimitEndsARuleAsSoonAsItCan) {
  check_gbnf({
      {R"(root ::= a ";" a  a[max_chars=2] ::= [^;]*)", {";", "é😀;ab"}, {"abc;"}},
      {R"(root[max_chars=3] ::= ([a-z]+ ".")+)", {"a.b.", "abcde."}, {"ab.c.", "a.b.c."}},
      {R"(root[max_chars=0] ::= [a-z]+)", {"a"}, {"", "ab"}},
  });
  const Compiler compiler(byte_vocabulary({"abc"}));
  constexpr TokenId kAbc = 259;
  for (const char* rule : {"[a-z]+", R"(TagDispatch(excludes=(";")))", R"("" | [a-z] a)",
                           R"("" | any a  any ::= ExcludeToken(59))", "!<[59]>*"}) {
    SCOPED_TRACE(rule);
    const Constraint constraint =
        compiler.ebnf(std::string(R"(root ::= a ";" a[max_tokens=2] ::= )") + rule);
    EXPECT_TRUE(constraint.unenforced().empty());
    EXPECT_TRUE(matches_tokens(constraint, {kAbc, kAbc, ';'}));
    EXPECT_FALSE(matches_tokens(constraint, {'a', 'b', 'c', ';'}));
  }
}

TEST(EbnfOptions, WhatAMaskCannotKeepIsListed) {
  EXPECT_EQ(notes_on(R"(root[temperature=1e-1, max_chars=9] ::= "a")"),
            "temperature on the rule \"root\";");
  EXPECT_EQ(notes_on(R"(root[max_tokens=2] ::= [a-z]+ ".")"), "max_tokens on the rule \"root\";");
  EXPECT_EQ(notes_on(R"(root[max_tokens=2] ::= [😀-😎]+)"), "max_tokens on the rule \"root\";");
  EXPECT_EQ(notes_on(R"x(root[max_chars=2] ::= "(" root? ")")x"),
            "max_chars on the rule \"root\";");
}

TEST(EbnfOptions, AClassAfterANameIsNoOption) {
  check_gbnf(
      {{"root ::= a[lazy] a[=\"] b\nb[capture=\"]\"] ::= \"b\" a ::= \"a\"", {"aza\"b"}, {}}});
}

}  // namespace
}  // namespace guideway::test

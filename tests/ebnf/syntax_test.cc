#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

void check(const std::vector<LanguageCase>& cases) { check_languages(&Compiler::ebnf, cases); }
void refuses(const std::vector<ErrorCase>& cases) { check_errors(&Compiler::ebnf, cases); }

TEST(EbnfSyntax, ReadsBothNewlineConventions) {
  check({
      {"root ::= \"go \" dir |\n  \"stop\"\ndir ::= (\n \"up\"\n | \"down\"\n)\n",
       {"go up", "go down", "stop"},
       {"go ", "go stop", ""}},
      {"root ::=\n  \"a\"\n  b\n  | \"c\" b ::= \"b\"", {"ab", "c"}, {"a", "cb"}},
      {"root ::= gap \"x\" none\ngap ::= | \" \"\nnone ::=\n", {"x", " x"}, {"x "}},
  });
}

TEST(EbnfSyntax, ReadsFilesAsEditorsSaveThem) {
  check({
      {"\xEF\xBB\xBFroot ::= word \"\\r\\n\" # note\r\n\r\nword ::= \"hi\" |\r\n  \"yo\"\r\n",
       {"hi\r\n", "yo\r\n"},
       {"hi\n", "hi\r\r\n"}},
      {"root ::= \"a\r\nb\"", {"a\nb"}, {"a\r\nb"}},
      {"# 見出し\nroot ::= \"#\" hex [#;] # note \"q\" | x\nhex ::= [0-9a-f]{3} # end",
       {"#0af;", "#123#"},
       {"0af;", "#0af;q"}},
  });
}

TEST(EbnfSyntax, ReadsNames) {
  check({
      {R"(root ::= a-b a_b a.b 1st a-b ::= "1" a_b ::= "2" a.b ::= "3" 1st ::= "4")", {"1234"}, {}},
      {R"(root ::= a.* a ::= "a")", {"a", "a\né"}, {"b"}},
      {R"(root ::= Token ("," Token)* a("!") Token ::= "t" a ::= "a")", {"t,ta!"}, {"t,t"}},
  });
}

TEST(EbnfSyntax, ReadsEscapes) {
  check({
      {R"(root ::= "\n\r\t\\\"\'\[\]\a\b\f\v\e")", {"\n\r\t\\\"'[]\a\b\f\v\x1b"}, {}},
      {R"(root ::= "\x41\x42\xe9\u20AC\U0001F600\ud83d\ude00")", {"ABé€😀😀"}, {}},
      {R"(root ::= "\0" [\x00-\x1F])", {std::string(2, '\0')}, {std::string("\0 ", 2)}},
  });
}

TEST(EbnfSyntax, ReadsClasses) {
  check({
      {R"(root ::= [-a] [a-] [a\-c] [\]^] [+--])", {"--a],", "aa-^-"}, {"aab]+"}},
      {R"(root ::= [^"\\] [ぁ-ん])", {"😀の", "\nあ"}, {"\"の", "aア", "\xFFの"}},
      {R"(root ::= . [^])", {"\n😀"}, {"a", "abc"}},
      {R"(root ::= "a" [] | [\uD800-\uDFFF] | [\u0100-\uFFFF])", {"€"}, {"a", "\xED\xA0\x80"}},
  });
}

TEST(EbnfSyntax, ReadsShorthandsInClasses) {
  check({
      {R"(root ::= [\d]{2} [\s] [\w.]+)", {"12 a_.9", "00\tZ"}, {"dd ab", "12sa", "12 é"}},
      {R"(root ::= [^\d\s] [\D] [\w-.] [a-\d])",
       {"éxa-", "a -7", "a..a"},
       {"1xaa", "a1aa", "aaab"}},
  });
}

TEST(EbnfSyntax, ReadsLongHexEscapesWhereTheirMeaningIsPlain) {
  check({
      {R"(root ::= [\x4e00-\x9fff]+)", {"中文"}, {"Z", "0", "f"}},
      {R"(root ::= [^\x00-\x1Fa-c])", {"d", "-", "Ā"}, {"\x1f", "b"}},
      {R"(root ::= "d\xe9cade")", {"décade"}, {}},
      {R"(root ::= (("caf\xe9e" [\x01a])))", {"caféea", "cafée\x01"}, {}},
  });
}

TEST(EbnfSyntax, ReadsWhatOnlyLlamaCppTakes) {
  check({
      {"root ::= a\na[lazy] ::= \"x\"\na ::= \"y\"+", {"y", "yy"}, {"x"}},
      {R"(root ::= [a-c_-.]+)", {"abc"}, {"_", "-", "."}},
      {R"(root ::= a.b* a ::= "1" b ::= "2")", {"1x", "1é22"}, {"1", "1x2x2"}},
      {R"(root ::= a.b .c a.b ::= "1" .c ::= "2" a ::= "3")", {"12"}, {"3x2"}},
  });
}

TEST(EbnfSyntax, ALiteralMayNameAControlToken) {
  const Constraint constraint = byte_compiler().ebnf(R"(root ::= "a<think></think><b>")");
  EXPECT_TRUE(matches_tokens(constraint, {'a', kThink, kEndThink, '<', 'b', '>'}));
  EXPECT_TRUE(matches(constraint, "a<think></think><b>"));
  EXPECT_FALSE(matches_tokens(constraint, {'a', kEndThink, kThink, '<', 'b', '>'}));
  EXPECT_FALSE(matches_tokens(byte_compiler().ebnf(R"(root ::= "<" [t] "hink>")"), {kThink}));
  EXPECT_FALSE(matches_tokens(byte_compiler().choice({"<think>"}), {kThink}));
  EXPECT_FALSE(
      matches_tokens(byte_compiler().json_schema(R"({"enum": ["<think>"]})"), {'"', kThink, '"'}));
}

TEST(EbnfSyntax, IsToldFromLark) {
  for (const char* source :
       {"root ::= [\"/]", "# it's \"\nroot[capture=\"a\"]::=x", "a = b\nc ::= d"}) {
    EXPECT_TRUE(is_gbnf(source)) << source;
  }
  for (const char* source :
       {"", R"(start: "\" ::= ")", R"(start: /\/::=/)",
        "start: A // ::=\n# ::=", R"(start: </think> "/ ::=")", "start: \"\\"}) {
    EXPECT_FALSE(is_gbnf(source)) << source;
  }
}

TEST(EbnfSyntax, ReadsRepeats) {
  check({
      {R"(root ::= "ab"{2} "c"{ 1 , 2 } "d"{2,} "e"{,1} "f"{0})",
       {"ababcdd", "ababccddde"},
       {"abcdd", "ababcccdd", "ababcd", "ababcddee", "ababcddf"}},
      {R"(root ::= "a"{2, -1} "b" + "c"{2}?)", {"aaab", "aabbcc"}, {"ab", "aabc"}},
  });
}

TEST(EbnfSyntax, LookaheadIsAHint) {
  check({{"root ::= a \"b\"\na ::= \"a\"+ (= \"b\" c)\nc ::= \"\"", {"aab"}, {"aa", "aabb"}}});
}

TEST(EbnfSyntax, ReadsTokenSymbols) {
  for (const char* source :
       {R"(root ::= <think> !</think>* </think> "a")", R"(root ::= <[257]> !<[258]>* <[258]> "a")",
        R"(root ::= <[1,256-257]> !<[0-9,258]>* <[258]> "a")",
        R"(root ::= Token(257) ExcludeToken(258, 0)* Token( 258, 1 ) "a")"}) {
    SCOPED_TRACE(source);
    const Constraint constraint = byte_compiler().ebnf(source);
    EXPECT_TRUE(matches_tokens(constraint, {kThink, 'x', 0xFF, kEndThink, 'a'}));
    EXPECT_FALSE(matches_tokens(constraint, {kThink, kEndThink, kEndThink, 'a'}));
    EXPECT_FALSE(matches_tokens(constraint, {kThink, kThink, kEndThink, 'a'}));
    EXPECT_FALSE(matches(constraint, "<think></think>a"));
  }
}

TEST(EbnfSyntax, ReadsTheRegexMacro) {
  check({
      {R"(root ::= Regex("\\d{2}|x") "!")", {"12!", "x!"}, {"1!", "X!"}},
      {R"(root ::= Regex("a.", flags="is", json_string=false)+)", {"A\naa"}, {"A"}},
      {R"x(root ::= "x" Regex("^(?!a)[a-b]+$"){2} "y")x", {"xbaby", "xbbay"}, {"xby", "xbaay"}},
  });
}

TEST(EbnfSyntax, SaysWhereAGrammarIsMalformed) {
  constexpr ErrorCode kSyntax = ErrorCode::syntax;
  refuses({
      {"", kSyntax, "no rule \"root\"", 1, 1},
      {"start ::= \"a\"", kSyntax, "no rule \"root\"", 1, 1},
      {"root ::= \"é\" digits\ndigit ::= [0-9]", kSyntax, "\"digits\" is not defined", 1, 14},
      {"root = \"a\"", kSyntax, "expected \"::=\" but found \"=\"", 1, 6},
      {"root ::= \"a", kSyntax, "not closed", 1, 10},
      {"root ::= [a-", kSyntax, "not closed", 1, 10},
      {"root ::= (\"a\"\nb ::= \"\"", kSyntax, "expected \")\"", 2, 1},
      {"root ::= \"a\")", kSyntax, "found \")\"", 1, 13},
      {"root ::= 'a'", kSyntax, "found \"'\"", 1, 10},
      {"root ::= *", kSyntax, "found \"*\"", 1, 10},
      {"root ::= \"a\"{3,2}", kSyntax, "reversed", 1, 13},
      {"root ::= \"a\"{x}", kSyntax, "expected a number", 1, 14},
      {"root ::= [\\q]", kSyntax, "unknown escape", 1, 11},
      {R"(root ::= "\d")", kSyntax, "unknown escape", 1, 11},
      {R"(root ::= "a\x41B")", kSyntax, R"(write \u0041B or \u041b)", 1, 12},
      {R"(root ::= [\x80-\xFFFF])", kSyntax, "two digits", 1, 16},
      {R"(root ::= Regex(flags="i"))", kSyntax, "needs a pattern", 1, 15},
      {R"(root ::= Regex("a", json_string=1))", kSyntax, "true or false", 1, 33},
      {R"(root ::= TagDispatch(("", root)))", kSyntax, "cannot be empty", 1, 23},
      {R"(root ::= TagDispatch(("a", b)))", kSyntax, "\"b\" is not defined", 1, 28},
      {R"(root ::= TagDispatch(stop_eos=true))", kSyntax, "loop_after_dispatch", 1, 22},
      {R"(root[capture=""] ::= "a")", kSyntax, "cannot be empty", 1, 6},
      {R"(root[max_chars=x] ::= "a")", kSyntax, "expected a number", 1, 16},
      {R"(root[capture_hidden_body_rule_id=1] ::= "a")", kSyntax, "the id 1", 1, 5},
      {"root ::= \"\\u12\"", kSyntax, "hexadecimal", 1, 15},
      {"root ::= \"\\U00110000\"", kSyntax, "not a Unicode character", 1, 11},
      {"root ::= \"\\ud800\"", kSyntax, "surrogate", 1, 11},
      {"root ::= \"\\", kSyntax, "the end of the grammar", 1, 12},
      {"root ::=\n\"\xFF\"", kSyntax, "UTF-8", 2, 2},
      {"root ::= <[259]>", kSyntax, "outside the vocabulary", 1, 12},
      {"root ::= <[1,9-5]>", kSyntax, "reversed", 1, 14},
      {"root ::= <tool>", kSyntax, "no special token \"<tool>\"", 1, 10},
      {"root ::= <think", kSyntax, "not closed", 1, 10},
      {"root ::= !\"a\"", kSyntax, "expected a token", 1, 11},
      {"root ::=\n Regex(\"(\")", kSyntax, "in the regex", 2, 8},
  });
}

TEST(EbnfSyntax, RefusesOtherFeaturesByName) {
  constexpr ErrorCode kUnsupported = ErrorCode::unsupported;
  refuses({
      {R"(root[greedy] ::= "a")", kUnsupported, "greedy", 1, 6},
      {R"x(root[lazy] ::= "(" root? ")")x", kUnsupported, "lazy", 1, 5},
      {"root[lazy] ::= a+\na[capture] ::= [a-z]", kUnsupported, "capture", 1, 5},
      {R"(root ::= "a"{99999999999})", kUnsupported, "numbers above", 1, 14},
  });
}

}  // namespace
}  // namespace guideway::test

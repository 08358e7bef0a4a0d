#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

void check(const std::vector<LanguageCase>& cases) { check_languages(&Compiler::lark, cases); }
void refuses(const std::vector<ErrorCase>& cases) { check_errors(&Compiler::lark, cases); }

TEST(Lark, ReadsACalculator) {
  check({{R"lark(
// Prefixes, aliases and priorities shape only the parse tree.
?start: sum
      | NAME "=" sum    -> assign

?sum.2: product
      # A comment may come before a bar.
      | sum _add-op product
!_add-op: "+" | "-"
?product: atom | product ("*" | "/") \
          atom
atom: NUMBER | "-" atom | NAME ["(" [sum ("," sum)*] ")"] | "(" sum ")"

%import common.CNAME -> NAME
%import common (NUMBER, WS_INLINE)
%import common.NUMBER
%ignore WS_INLINE
)lark",
          {"1", "x = 1.5e3 + -f(y, 2) * (3\t/ g( ))", "1 + 2 "},
          {"", " 1", "1 2", "1 . 5", "x y", "1 +\n2", "f(,)"}}});
}

TEST(Lark, ReadsFilesAsEditorsSaveThem) {
  check({{"\xEF\xBB\xBF\r\nstart: a # あ\r\n\r\n  | \"é\" \\\r\n  a\r\na: \"a\" |\r\n",
          {"a", "", "éa", "é"},
          {"aa", "a\r"}}});
}

TEST(Lark, ReadsStringsRangesAndRegexes) {
  check({
      {R"(start: "a\"\\\n\x41\u00e9" "Sé."i "a".."c" "ぁ" .. "ん")",
       {"a\"\\\nAésÉ.bの"},
       {"a\"\\\nAésÉxbの", "a\"\\\nAésÉ.dの"}},
      {R"(start: /a\/[b-c]+/i /./s /./)", {"A/bC\nx"}, {"a/b\n\n", "a/\nx"}},
      {"start: / a # first\n b /x", {"ab"}, {" a b "}},
      {"start: \"a\"item\nitem: \"b\"", {"ab"}, {"Ab"}},
  });
}

TEST(Lark, ReadsRepeats) {
  check({
      {R"(start: "a"~2 "b" ~ 1..2 "c"~1 .. 2 "d"{2} "e"{,1} "f"{1,})",
       {"aabcddf", "aabbccddeff"},
       {"abcddf", "aabbbcddf", "aabcccddf", "aabcdf", "aabcddeef", "aabcdd"}},
      {"start: A{2}\nA: [\"-\"] B~2 (\"x\" | \"y\")*\nB: \"0\"..\"9\"", {"12-34xy"}, {"12", "123"}},
  });
}

TEST(Lark, CombinesTerminals) {
  check({
      {"start: NAME\nNAME: /[a-z]+/ & ~KEYWORD & /.{2,}/ | \"_\"\nKEYWORD: \"if\" | \"for\"",
       {"fo", "fort", "_"},
       {"if", "for", "f", "A1"}},
      {"start: TEXT \"!\"\nTEXT: ~/.*ab.*/s", {"!", "ba\n!", "!!"}, {"cab!", "\xFF!"}},
  });
  refuses({{"start: A\nA: /a+/ & /b+/", ErrorCode::unsatisfiable, "no output", 0, 0}});
}

TEST(Lark, IgnoresTextBetweenLexemesOnly) {
  const std::string rules = "start: \"ab\" PAIR (\"x\" | \"yz\" |)\nPAIR: \"c\" \"d\"\n";
  const std::string ignores = "%ignore \" \"\n%import common.C_COMMENT\n%ignore C_COMMENT\n";
  check({
      {rules + ignores,
       {"abcd", "ab /* * */  cd yz ", "abcd/***/x"},
       {" abcd", "a bcd", "abc d", "abcdy z", "ab/**/*/cd"}},
      {"%llguidance {\"allow_initial_skip\": true}\n" + rules + ignores, {" abcd"}, {"a bcd"}},
      {"%llguidance {\"ignore_once\": true, \"no_forcing\": true}\n" + rules + ignores,
       {"ab cd "},
       {"ab  cd", "abcd  "}},
  });
}

TEST(Lark, HasNoLongestMatchRule) { check({{"start: A \"ab\"\nA: /a+/", {"aab"}, {"ab"}}}); }

TEST(Lark, LazyRulesStopAtTheFirstMatch) {
  check({
      {"start: digit \"!\"\ndigit[lazy, capture]: /[0-9]+/", {"1!"}, {"12!"}},
      {"start: text /[0-9]/\ntext[suffix=\"</a>\", capture=\"t\"]: TEXT\nTEXT: /.*/s",
       {"</a>1", "x\n</</a>1"},
       {"x1", "</a></a>1"}},
  });
}

TEST(Lark, ImportsCommonTerminals) {
  const auto only = [](const std::string& name) {
    return "start: " + name + "\n%import common." + name;
  };
  check({
      {only("DIGIT"), {"7"}, {"77", "٣"}},
      {only("HEXDIGIT"), {"f", "A", "0"}, {"g"}},
      {only("INT"), {"007"}, {"-1", ""}},
      {only("SIGNED_INT"), {"-1", "+1", "1"}, {"-"}},
      {only("DECIMAL"), {"1.", ".5", "1.5"}, {"1", "."}},
      {only("FLOAT"), {"1e5", "1.", ".5E-3"}, {"1", "1e", "-1."}},
      {only("SIGNED_FLOAT"), {"-1e5", "+.5"}, {"-1"}},
      {only("NUMBER"), {"1", "1.", "1e+5", ".5"}, {"-1", ".", "e5"}},
      {only("SIGNED_NUMBER"), {"-1", "+1.5e3"}, {"--1"}},
      {only("ESCAPED_STRING"), {R"("")", R"("é\"\\")"}, {R"("a"b")", R"("\")", "\"\n\""}},
      {only("LCASE_LETTER"), {"a"}, {"A"}},
      {only("UCASE_LETTER"), {"A"}, {"a"}},
      {only("LETTER"), {"a", "Z"}, {"é", "ab"}},
      {only("WORD"), {"aB"}, {"a1"}},
      {only("CNAME"), {"_a1"}, {"1a"}},
      {only("WS_INLINE"), {" \t"}, {"\n"}},
      {only("WS"), {" \t\f\r\n"}, {""}},
      {only("CR"), {"\r"}, {"\n"}},
      {only("LF"), {"\n"}, {"\r"}},
      {only("NEWLINE"), {"\r\n\n"}, {"\r"}},
      {only("SH_COMMENT"), {"# a"}, {"#\n"}},
      {only("CPP_COMMENT"), {"// a"}, {"/"}},
      {only("C_COMMENT"), {"/**/", "/* *\n/ **/"}, {"/*/", "/**/*/"}},
      {only("SQL_COMMENT"), {"-- a"}, {"-"}},
  });
}

TEST(Lark, EmbedsJsonSchemas) {
  check({{R"(start: "call " arguments ("; " arguments){0,2}
arguments: %json {
  "properties": {"}\"": {"type": "integer"}},
  "type": "object", "required": ["}\""], "additionalProperties": false
})",
          {R"(call {"}\"": 1})", R"(call {"}\"":1}; {"}\"":2})"},
          {"call {}", R"(call {"}\"": "a"})", R"(call {"}\"": 1}; )"}}});
}

TEST(Lark, ReadsSpecialTokens) {
  const Constraint named = byte_compiler().lark("start: <think> /[a-z]*/ </think> \"<think>\"");
  Matcher matcher(named);
  EXPECT_FALSE(matcher.accept_text("<"));
  EXPECT_TRUE(matcher.accept(kThink) && matcher.accept_text("hm") && matcher.accept(kEndThink));
  EXPECT_FALSE(matcher.accept(kThink));
  EXPECT_TRUE(matcher.accept_text("<think>") && matcher.is_complete());

  const Constraint numbered = byte_compiler().lark("start: <[97-99,257]> <[^0-120,122]> <[*]>");
  EXPECT_TRUE(matches_tokens(numbered, {'b', 'y', 0xFF}));
  EXPECT_TRUE(matches_tokens(numbered, {kThink, '{', 0}));
  EXPECT_FALSE(matches_tokens(numbered, {'d', 'y', 'a'}));
  EXPECT_FALSE(matches_tokens(numbered, {'a', 'z', 'a'}));
  EXPECT_FALSE(matches_tokens(numbered, {'a', 'y', kThink}));
}

TEST(Lark, SaysWhereAGrammarIsMalformed) {
  constexpr ErrorCode kSyntax = ErrorCode::syntax;
  refuses({
      {"root: \"a\"", kSyntax, "no rule \"start\"", 1, 1},
      {"start ::= \"a\"", kSyntax, "GBNF", 1, 1},
      {"start: item", kSyntax, "\"item\" is not defined", 1, 8},
      {"start: ITEM", kSyntax, "\"ITEM\" is not defined", 1, 8},
      {"start: \"a\"\nA: B", kSyntax, "\"B\" is not defined", 2, 4},
      {"start: \"a\"\nstart: \"b\"", kSyntax, "already defined on line 1", 2, 1},
      {"start: INT\nINT: /1/\n%import common.INT", kSyntax, "already defined on line 2", 3, 16},
      {"start: A\nA: \"a\" B?\nB: A", kSyntax, "uses itself", 3, 4},
      {"start: A\nA: start", kSyntax, "the rule \"start\" cannot be part", 2, 4},
      {"start: A\nA: <think>", kSyntax, "a special token cannot be part", 2, 4},
      {"start: \"a\"\n  \"b\"", kSyntax, "expected a name", 2, 3},
      {"start: \"a\"**", kSyntax, "expected the end of the line", 1, 12},
      {"start: \"a\nb: \"b\"", kSyntax, "not closed", 1, 8},
      {"start: \"\\.\"", kSyntax, "unknown escape", 1, 9},
      {"start: /a\\", kSyntax, "not closed", 1, 8},
      {"start: /a\nb: /b/", kSyntax, "not closed", 1, 8},
      {"start: \"a\" /(/", kSyntax, "in the regex", 1, 12},
      {"start: (\"a\"", kSyntax, "expected \")\"", 1, 12},
      {"start: \"ab\"..\"c\"", kSyntax, "one character", 1, 8},
      {"start: \"c\"..\"a\"", kSyntax, "reversed", 1, 8},
      {"start: \"a\"~3..2", kSyntax, "reversed", 1, 11},
      {"start: <[9-8]>", kSyntax, "reversed", 1, 10},
      {"start: ~", kSyntax, "expected a terminal", 1, 9},
      {"%import common.REAL", kSyntax, "no terminal \"REAL\"", 1, 16},
      {"start: %json {\"a\": \"}", kSyntax, "not closed", 1, 14},
      {"\nstart: %json {\"a\" 1}", kSyntax, "", 2, 19},
      {"%llguidance {\"ignore_once\": 1}", kSyntax, "true or false", 1, 13},
  });
}

TEST(Lark, RefusesOtherFeaturesByName) {
  constexpr ErrorCode kUnsupported = ErrorCode::unsupported;
  refuses({
      {"start[max_tokens=5]: /a/", kUnsupported, "max_tokens", 1, 7},
      {"start[lazy, stop=\"x\"]: /a/", kUnsupported, "stop", 1, 13},
      {"start[temperature=0.5]: /a/", kUnsupported, "temperature", 1, 7},
      {"start: list{\"a\"}", kUnsupported, "template", 1, 8},
      {"start: seen::0x0", kUnsupported, "parametric", 1, 8},
      {"start: \"a\" %if bit_set(0)", kUnsupported, "%if", 1, 12},
      {"start: %regex {}", kUnsupported, "%regex", 1, 8},
      {"start: @other", kUnsupported, "another grammar", 1, 8},
      {"start: /a/l", kUnsupported, "flag", 1, 8},
      {"%declare INDENT", kUnsupported, "%declare", 1, 1},
      {"%import python.NAME", kUnsupported, "import", 1, 9},
      {"%llguidance {\"allow_invalid_utf8\": true}", kUnsupported, "allow_invalid_utf8", 1, 13},
  });
}

TEST(Lark, LimitsNesting) {
  constexpr std::size_t kDepth = 100'000;
  std::string chain = "start: T0\n";
  for (int i = 0; i < 5000; ++i) {
    chain += "T" + std::to_string(i) + ": T" + std::to_string(i + 1) + "\n";
  }
  refuses({{"start: " + repeated("(", kDepth), ErrorCode::limit_exceeded, "nesting", 0, 0},
           {"start: " + repeated("~", kDepth), ErrorCode::limit_exceeded, "nesting", 0, 0},
           {chain + "T5000: /a/", ErrorCode::limit_exceeded, "nesting", 0, 0}});
}

// The grammar with a run of spaces allowed after each lexeme.
GrammarExpr with_gaps(GrammarExpr expr) {
  using Kind = GrammarExpr::Kind;
  if (expr.kind == Kind::chars || !expr.literal.empty()) {
    const GrammarExpr gap = {
        .kind = Kind::repeat, .parts = {{.literal = U" "}}, .max = GrammarExpr::kUnbounded};
    return {.kind = Kind::sequence, .parts = {expr, gap}};
  }
  for (GrammarExpr& part : expr.parts) part = with_gaps(part);
  return expr;
}

TEST(Lark, MasksOfRandomGrammarsAreExact) {
  int satisfiable = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const Compiler compiler(random_vocabulary(dice));
    TestGrammar grammar = GrammarMaker(dice, false).make();
    std::string source = print(grammar, kLark);
    if (dice.one_in(2)) {
      source += "%ignore \" \"";
      for (GrammarExpr& body : grammar) body = with_gaps(body);
    }
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + source);
    const GrammarOracle oracle(grammar);
    if (!oracle.viable()) continue;
    ++satisfiable;
    ASSERT_NO_FATAL_FAILURE(
        check_walk(compiler.lark(source), compiler.vocabulary(), oracle, dice, 6));
  }
  EXPECT_GT(satisfiable, 50);
}

}  // namespace
}  // namespace guideway::test

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/format.h"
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
          {"aa", "a\r"}},
         {"\xEF\xBB\xBF{\"grammars\":\r\n[{\"json_schema\": {\"const\": 1}}]}", {"1"}, {"2"}}});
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

TEST(Lark, KeepsABackslashThatEscapesNothing) {
  check({{R"(start: "\.\d\'\/\b")", {"\\.\\d\\'/\b"}, {".d'/\b"}}});
}

TEST(Lark, HasTheRegexDialectOfPythonAndRust) {
  check({
      {"start: /.+/", {"a\r\xE2\x80\xA8"}, {"a\n"}},
      {R"(start: /\w+\s\d/)",
       {"é_я\xC2\x85٣"},
       {"- 1",
        "a\xEF\xBB\xBF"
        "1"}},
      {R"(start: /(?a)\w\d/ | /(?-u:\s)/)", {"a1", " "}, {"é1", "a٣", "\xC2\xA0"}},
      {R"(start: /[\w&&[^_\d]]/)", {"a", "é"}, {"_", "1", "&"}},
      {R"(start: /[a-f--c-d~~a-c]/)", {"c", "e", "f"}, {"a", "b", "d", "-", "~"}},
      {R"(start: /[^[a-c][:digit:]x]/i)", {"d", "["}, {"B", "1", "X"}},
      {R"(start: /\w{ 1, 2 }/)", {"a", "Ⓐ🅰"}, {"abc", "a{ 1, 2 }"}},
      // Rust refuses these, or has an empty operand.
      {R"(start: /[^[\]]/ /[[]/ /[&&]/ /[+--]/ /[]]/)", {"a[&,]"}, {"[[&,]"}},
      {R"(start: A "c"
A: /^a$/ /^b$/)",
       {"abc"},
       {"c"}},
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
      {"start: TEXT \"!\"\nTEXT: ~/.*(ab|!).*/s", {"!", "ba\n!"}, {"cab!", "!!", "\xFF!"}},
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

std::string notes_of(const std::string& grammar) {
  const Constraint constraint = byte_compiler().lark(grammar);
  std::string notes;
  for (const Unenforced& note : constraint.unenforced()) notes += note.reason + "\n";
  return notes;
}

TEST(Lark, ObeysOrListsTheOptionsOfASchema) {
  const auto with = [](const std::string& options) {
    return R"(start: %json {"type": "array", "x-guidance": {)" + options + "}}";
  };
  const std::string spaced = with(R"("item_separator": ", ", "key_separator": ": ")");
  check({{with(R"("whitespace_flexible": false)"), {"[1,2]"}, {"[1, 2]"}},
         {spaced, {R"([1, {"a": 2}])"}, {"[1,2]"}},
         {"start: %json true", {"[1]"}, {"a"}}});
  EXPECT_EQ(notes_of(spaced), "");
  EXPECT_EQ(notes_of(with(R"("whitespace_pattern": " ?")")),
            "the option \"whitespace_pattern\" has no effect\n");
}

TEST(Lark, ListsWhatItDoesNotEnforce) {
  using testing::StartsWith;
  EXPECT_EQ(notes_of("start: a a\na[temperature=0.5]: /a/"),
            "line 2, column 3: a mask cannot set a temperature\n");
  EXPECT_THAT(notes_of("start[max_tokens=2]: /a+b/"), StartsWith("line 1, column 1: max_tokens"));
  EXPECT_THAT(notes_of("start[max_tokens=1]: /é+/"),
              StartsWith("line 1, column 1: max_tokens is raised"));
  EXPECT_THAT(notes_of("start[max_tokens=2]: %json {}"), StartsWith("line 1, column 1: only a"));
  EXPECT_THAT(notes_of("start: /a(?=b)/ /b/"), StartsWith("line 1, column 8: this lookahead"));
  EXPECT_THAT(notes_of(R"(start: /a/ /\bb/)"), StartsWith("line 1, column 12: a lookbehind"));
  EXPECT_THAT(notes_of("start: /a{1,5000}/ /a/"),
              StartsWith("line 1, column 8: this terminal is too"));
  EXPECT_EQ(notes_of(R"(start: /"[^"]{0,1000000}"/ /[a-z]{1,5000}/ "," /if\b/)"), "");
}

TEST(Lark, ReadsSubstrings) {
  check({
      {R"(start: %regex {"substring_chunks": ["ab", "c", "de"]})",
       {"", "abc", "cde"},
       {"a", "abde"}},
      {R"(start: %regex {"substring_words": "él, ya_2 no"})", {"él,", " ya_2 "}, {"l", "ya"}},
      {"start: Q \"!\"\nQ: \"<\" %regex {\"substring_chars\": \"aé!b\"}",
       {"<é!", "<é!!"},
       {"<ab!"}},
  });
}

TEST(Lark, ReadsTemplates) {
  check({{R"lark(start: _list{pair{KEY, /[0-9]/}, ";"} nest{"x"}
_list{item, mark}: item | item mark _list{item, mark}
pair{KEY, value}: KEY "=" value
nest{x}: x | "(" nest{"y"} ")"
KEY: /[a-z]+/
%ignore " ")lark",
          {"a=1x", "ab = 1 ; c=2 ((y))"},
          {"a=1;x", "a=1(x)", "a=bx"}}});
  refuses({{"start: a{\"x\"}\na{x}: x | a{b{x}}\nb{x}: x x", ErrorCode::limit_exceeded,
            "is used with more", 2, 1}});
}

TEST(Lark, ReadsDeclarationsAndChangesOfDefinitions) {
  check({{R"(%import common (DIGIT, LETTER)
%import unicode.WS
%declare _INDENT _DEDENT
start: DIGIT LETTER | _INDENT "x"
%extend start: WS
%extend DIGIT: "#"
%override LETTER: "q")",
          {"1q", "#q", "\xC2\xA0"},
          {"1a", "x"}}});
}

TEST(Lark, KeepsNestedGrammarsApart) {
  check({
      {R"(start: A %lark {
  start: A A
  A: "b"
  %ignore " "
} A
A: "a"
%ignore "-")",
       {"abba", "a-b b-a"},
       {"ab-ba", "a bba", "aaaa"}},
      {R"({"grammars": [{"lark_grammar": "start: @n \",\" @j"},
          {"name": "n", "lark_grammar": "start: \"(\" @n? \")\""},
          {"name": "j", "json_schema": {"type": "null"}}]})",
       {"(()),null"},
       {"(,null", "(),1"}},
  });
}

std::string permutations(int count) {
  std::string grammar =
      "start: all::0 \".\"\nall::_: \"\" %if is_ones([0:" + std::to_string(count) + "])";
  for (int i = 0; i < count; ++i) {
    grammar += fmt::format("\n| \"{0},\" all::set_bit({0}) %if bit_clear({0})", i);
  }
  return grammar + "\n";
}

TEST(Lark, ReadsParametricRules) {
  check({
      {permutations(3), {"2,0,1,."}, {"0,1,.", "0,1,1,2,."}},
      {R"lark(start: a::0x21
a::_: "(" a::decr([4:8]) ")" %if and(ne([4:8], 0), not(bit_set(1)))
    | "x" a::bit_or(2) %if or(bit_count_lt(_, 2), eq(_, 0x21))
    | "y" a::bit_and(0xF0) %if gt([0:4], 2)
    | "z" a::clear_bit(0) %if bit_count_eq([0:2], 1)
    | "." %if le([0:2], 0))lark",
       {"xy.", "((xy.))", "z((.))"},
       {"(xy.)", "z(((.)))", ".", "y."}},
  });
}

TEST(Lark, MakesLargePermutationsLazily) {
  const Constraint constraint = byte_compiler().lark(permutations(64));
  std::string text;
  for (int i = 0; i < 64; ++i) text += std::to_string(i * 27 % 64) + ",";
  EXPECT_TRUE(matches(constraint, text + "."));
  EXPECT_FALSE(Matcher(constraint).accept_text("5,7,5,"));

  // Nothing to spare: the budget has to know how long the rest is.
  Matcher matcher(constraint, {.max_tokens = text.size() + 2});
  for (const char c : text + ".") ASSERT_TRUE(matcher.allows(c) && matcher.accept(c));
  EXPECT_TRUE(matcher.allows(kEnd));

  EXPECT_EQ(notes_of(permutations(20) + "%ignore / +/"), "");
  EXPECT_THAT(notes_of(permutations(20) + "%ignore /#.*/"), testing::HasSubstr("too many states"));

  // No option is started that cannot be finished.
  const Constraint trap = byte_compiler().lark(
      permutations(30) +
      "| \"x\" trap::_\ntrap::_: \"y\" trap::incr([40:44]) | \"\" %if bit_set(29)");
  EXPECT_FALSE(Matcher(trap).accept_text("3,x"));
  EXPECT_TRUE(matches(trap, "29,xyy."));
  refuses(
      {{"start: a::0\na::_: \"x\" a::incr([0:10])", ErrorCode::unsatisfiable, "no output", 0, 0},
       {"start: a::0\na::_: \"(\" a::incr(_) \")\" |", ErrorCode::limit_exceeded,
        "is used with more", 2, 1}});
}

TEST(Lark, KeepsAStopInTheOutput) {
  check({
      {"start: line \"b\"\nline[stop=\";\"]: /.*/", {"a;b", ";b"}, {"ab", "a;;b"}},
      {"start: line \";b\"\nline[stop=\";\"]: /.*/", {"a;b"}, {"a;;b"}},
      {"start: \"a\" rest\nrest[stop=\"\"]: /.*/", {"a", "abc"}, {"a\n"}},
      {"start[suffix=\"\"]: /a+/", {"a", "aa"}, {""}},
      {"start: a \"b\"\na[max_chars=2]: /[a-z]*/", {"b", "xyb"}, {"xyzb"}},
      {"start: a \".\"\na[max_chars=3]: /(a+,)+/", {"a,.", "a,aaa,."}, {"aa,a,."}},
      {"start: a \".\"\na[max_chars=2, suffix=\"!\"]: /a*/", {"a!.", "aa."}, {"a.", "aa!."}},
      {"start: a \"b\"\na[max_tokens=0]: /[a-z]+/", {"b"}, {"ab"}},
  });
}

TEST(Lark, LimitsTheTokensOfATerminal) {
  const Compiler compiler(byte_vocabulary({"abab"}));
  constexpr TokenId kLong = kEndThink + 1;
  const Constraint plain = compiler.lark("start: a \"!\"\na[max_tokens=2]: /[a-z]+/");
  EXPECT_TRUE(matches_tokens(plain, {kLong, kLong, '!'}));
  EXPECT_FALSE(matches_tokens(plain, {'a', 'b', 'a', '!'}));
  const Constraint stopped = compiler.lark("start[max_tokens=2, stop=\"<>\"]: /.*/");
  EXPECT_TRUE(matches_tokens(stopped, {kLong, 'a', '<', '>'}));
  EXPECT_TRUE(matches_tokens(stopped, {'<', '>'}));
  EXPECT_FALSE(matches_tokens(stopped, {'a', 'b', 'a', '<', '>'}));
  EXPECT_FALSE(matches_tokens(stopped, {'<', '>', '<', '>'}));
}

TEST(Lark, Captures) {
  const auto captures_of = [](const std::string& grammar, std::string_view text) {
    Matcher matcher(byte_compiler().lark(grammar));
    EXPECT_TRUE(matcher.accept_text(text) && matcher.is_complete());
    std::string all;
    for (const auto& [name, value] : matcher.captures()) all += name + "=" + value + " ";
    return all;
  };
  EXPECT_EQ(
      captures_of("start: w+ none\nw[capture]: /[a-z]+/\nnone[capture=\"n\"]: /0*/\n%ignore \" \"",
                  "ab  cd"),
      "w=ab w=cd n= ");
  const std::string outer = "start[capture]: a \"z\"\na[capture, stop_capture=\"m\", ";
  EXPECT_EQ(captures_of(outer + "suffix=/!!+/]: /[a-z]*/", "xy!!z"), "m=!! a=xy start=xy!!z ");
  EXPECT_EQ(captures_of(outer + "stop=\"!\"]: /[a-z]*/", "xy!z"), "m=! a=xy start=xyz ");
  EXPECT_EQ(captures_of("start[capture]: a \"!z\"\na[stop=\"!\"]: /[a-z]*/", "xy!z"),
            "start=xy!z ");
}

TEST(Lark, ReadsTheNameOfAControlTokenAsThatTokenToo) {
  const Constraint literal =
      byte_compiler().lark(R"(start: "a<think>b" | /x(<\/?think>|<\/think>){2}/)");
  EXPECT_TRUE(matches_tokens(literal, {'a', kThink, 'b'}) && matches(literal, "a<think>b"));
  EXPECT_TRUE(matches_tokens(literal, {'x', kEndThink, kEndThink}));
  EXPECT_FALSE(matches_tokens(literal, {'x', kEndThink}));
  EXPECT_FALSE(matches_tokens(literal, {'x', kThink, kEndThink}));

  // Spelled out, it is more of the text.
  const Constraint greedy = byte_compiler().lark(R"(start: /.*/ "</think>" "1")");
  EXPECT_TRUE(matches_tokens(greedy, {'a', kEndThink, '1'}));
  EXPECT_FALSE(matches(greedy, "a</think>1"));

  for (const std::string head : {R"([lazy]: /.*/ "</think>")", R"([suffix="</think>"]: /.*/)"}) {
    const Constraint lazy = byte_compiler().lark("start: head \"1\"\nhead" + head);
    EXPECT_TRUE(matches_tokens(lazy, {'a', kEndThink, '1'}) && matches(lazy, "a</think>1"));
    Matcher matcher(lazy);
    EXPECT_TRUE(matcher.accept_text("a</think>"));
    EXPECT_FALSE(matcher.allows(kEndThink));
  }
  const Constraint token = byte_compiler().lark("start[lazy]: /(.|<think>)*/ </think>");
  EXPECT_TRUE(matches_tokens(token, {'a', kThink, 'b', kThink, kEndThink}));
  EXPECT_FALSE(matches(token, "a</think>"));
}

TEST(Lark, ReadsSpecialTokens) {
  const Constraint named = byte_compiler().lark("start: <think> /[a-z]*/ </think> \"<think>\"");
  Matcher matcher(named);
  EXPECT_FALSE(matcher.accept_text("<"));
  EXPECT_TRUE(matcher.accept(kThink) && matcher.accept_text("hm") && matcher.accept(kEndThink));
  EXPECT_TRUE(matcher.allows(kThink));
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
      {"start[capture=\"\"]: \"a\"", kSyntax, "cannot be empty", 1, 15},
      {R"({"grammars": [{"json_schema": {"type": "?"}}]})", kSyntax, "is no type", 0, 0},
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
      {"start: \"a\"\nunused: list{\"a\"}\nlist{x, y}: x y", kSyntax, "takes 2 arguments", 2, 9},
      {"start: a\na::_: \"a\"", kSyntax, "needs \"::\"", 1, 8},
      {"start: a::_\na::_: \"a\"", kSyntax, "has a parameter", 1, 8},
      {"start: \"a\" %if bit_set(0)", kSyntax, "has a parameter", 1, 12},
      {"start: a::0\na::_: \"a\" %if bit_set(64)", kSyntax, "too large", 2, 23},
      {"start: a::0\na::_: \"a\" %if odd(_)", kSyntax, "no condition \"odd\"", 2, 15},
      {"start: a::0\na::_: a::incr([2:2])", kSyntax, "no bits", 2, 15},
      {"start: A\nA[lazy]: /a/", kSyntax, "only a rule", 2, 2},
      {"start[stop=\"a\", suffix=\"b\"]: /a/", kSyntax, "one stop or suffix", 1, 17},
      {"start[stop_capture=\"a\"]: /a/", kSyntax, "needs a stop", 1, 6},
      {"start[lazy]: a\na: \"a\"", kSyntax, "the rule \"a\" cannot be part", 1, 14},
      {"start: %regex {\"substring_chunks\": [1]}", kSyntax, "%regex takes", 1, 8},
      {"start: %lark {\n a: \"a\"\n}", kSyntax, "no rule \"start\"", 1, 15},
      {"start: %lark { start: \"a\"", kSyntax, "expected \"}\"", 1, 26},
      {"start: @other", kSyntax, "no grammar of the list", 1, 8},
      {"%extend A: \"a\"", kSyntax, "not defined before", 1, 9},
  });
}

TEST(Lark, RefusesOtherFeaturesByName) {
  constexpr ErrorCode kUnsupported = ErrorCode::unsupported;
  refuses({
      {"start[top_k=5]: /a/", kUnsupported, "top_k", 1, 7},
      {"start: %yaml {}", kUnsupported, "%yaml", 1, 8},
      {"start: /(a)\\1/", kUnsupported, "backreference", 1, 8},
      {"start: /a/l", kUnsupported, "flag", 1, 8},
      {"%include other", kUnsupported, "%include", 1, 1},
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
           {repeated("start: %lark {", kDepth), ErrorCode::limit_exceeded, "nesting", 0, 0},
           {"start: " + repeated("a{", kDepth), ErrorCode::limit_exceeded, "nesting", 0, 0},
           {"start: /" + repeated("[", kDepth) + "/", ErrorCode::limit_exceeded, "nesting", 1, 8},
           {"start: %if " + repeated("not(", kDepth), ErrorCode::limit_exceeded, "nesting", 0, 0},
           {chain + "T5000: /a/", ErrorCode::limit_exceeded, "nesting", 0, 0}});
}

// The grammar with a run of spaces allowed after each lexeme, which in kLark is a character.
GrammarExpr with_gaps(GrammarExpr expr) {
  using Kind = GrammarExpr::Kind;
  if (expr.literal.size() > 1) {
    GrammarExpr chars = {.kind = Kind::sequence};
    for (const char32_t c : expr.literal) chars.parts.push_back({.literal = {c}});
    return with_gaps(chars);
  }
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

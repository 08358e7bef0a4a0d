#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

void derives(const std::vector<LanguageCase>& cases) { check_languages(&Compiler::ebnf, cases); }

bool is_dead(const std::string& grammar, std::string_view prefix) {
  return !Matcher(byte_compiler().ebnf(grammar)).accept_text(prefix);
}

// `count` rules, each of which puts the next one between `before` and `after`.
std::string rule_chain(int count, const std::string& before, const std::string& after) {
  std::string grammar = "root ::= r0\n";
  for (int i = 0; i < count; ++i) {
    grammar += "r" + std::to_string(i) + " ::= " + before;
    grammar += " r" + std::to_string(i + 1) + " " + after + "\n";
  }
  return grammar + "r" + std::to_string(count) + " ::= \"x\"";
}

TEST(EbnfLanguage, TakesLeftRecursionAmbiguityAndEmptyLoops) {
  derives({
      {R"(root ::= root root | "u" root "d" | "")",
       {"", "uuddud", repeated("ud", 40)},
       {"u", "du", "udd"}},
      {R"(root ::= "<" ("k"? pad)* ">" pad ::= "" | ".")", {"<>", "<..k.>"}, {"<k", "<>>"}},
      {R"x(root ::= root "+" root | root "*" root | "(" root ")" | [0-9])x",
       {"1+2*(3+4)", "1" + repeated("+1", 40)},
       {"1+", "(1", "12"}},
      {R"(root ::= gap root "b" | "a" gap ::= "" | " ")", {"abb", " abb", "  abb"}, {"  ab"}},
      {R"(root ::= a a ::= b | "x" b ::= a | root)", {"x"}, {"", "xx"}},
  });
}

TEST(EbnfLanguage, SolvesRulesThatCallEachOtherInTurn) {
  derives({{R"(root ::= "0" root | "1" one | ""
             one  ::= "0" two | "1" root
             two  ::= "0" one | "1" two)",
            {"", "11", "1001", "10101", "1111"},
            {"1", "10", "111", "10110"}}});
}

TEST(EbnfLanguage, HasNoLongestMatchRule) {
  derives({{R"(root ::= note "END:" [yn] note ::= [A-Za-z ]+)",
            {"fine END:y", "ENDEND:n"},
            {"END:y", "fine:y"}}});
}

TEST(EbnfLanguage, NeverStartsWhatCannotEnd) {
  const std::string grammar =
      R"x(root ::= "a" endless | "b" ("c" [])* endless ::= "(" endless ")")x";
  EXPECT_TRUE(is_dead(grammar, "a"));
  EXPECT_TRUE(is_dead(grammar, "bc"));
  EXPECT_FALSE(is_dead(grammar, "b"));
  check_errors(&Compiler::ebnf, {{R"(root ::= "a" root)", ErrorCode::unsatisfiable, "", 0, 0},
                                 {"root ::= root", ErrorCode::unsatisfiable, "", 0, 0},
                                 {"root ::= Token()", ErrorCode::unsatisfiable, "", 0, 0}});
}

TEST(EbnfLanguage, CountsExactly) {
  const std::string nest = R"x( nest ::= "(" nest? ")")x";
  derives({
      {R"(root ::= [a-z]{300,2500} ".")",
       {repeated("z", 300) + ".", repeated("z", 2500) + "."},
       {repeated("z", 299) + ".", repeated("z", 2501) + "."}},
      {"root ::= nest{300,2500}" + nest,
       {repeated("(())", 300), repeated("()", 2500)},
       {repeated("()", 299), repeated("()", 2501)}},
      {"root ::= nest{300,}" + nest, {repeated("()", 300), repeated("()", 999)}, {"()"}},
      {"root ::= (nest? \"a\"?){2,3}" + nest, {"", "aaa", "()a()()a"}, {"aaaa", "a()()()"}},
  });
}

TEST(EbnfLanguage, NeverUnrollsCounts) {
  const std::string nest = R"x( nest ::= "(" nest ")" | "")x";
  derives({
      {"root ::= nest{4000000000} \".\"" + nest, {".", "()(())."}, {"(."}},
      {"root ::= ((nest{0,99999}){0,99999} | \"a\"){5,99999}" + nest, {"", "()a()"}, {")"}},
      {"root ::= (\"a\" nest){1000000000}" + nest, {}, {"a()a"}},
  });
}

TEST(EbnfLanguage, TakesLongChainsOfRules) {
  constexpr int kRules = 10'000;
  derives({
      {rule_chain(kRules, "", ""), {"x"}, {""}},
      {rule_chain(kRules, "\"a\"", ""), {repeated("a", kRules) + "x"}, {"ax"}},
      {rule_chain(kRules, "", "\"b\""), {"x" + repeated("b", kRules)}, {"xb"}},
      {rule_chain(kRules, "\"a\" |", ""), {"a", "x"}, {"ax"}},
      {rule_chain(kRules, "\"a\" root |", ""), {"aax"}, {"a"}},
      {"root ::= \"a\"" + repeated("?", kRules), {"", "a"}, {"aa"}},
  });
}

TEST(EbnfLanguage, SharedRulesAreNotCopied) {
  std::string grammar = "root ::= r0\n";
  for (int i = 0; i < 100; ++i) {
    grammar += "r" + std::to_string(i) + " ::=" + repeated(" r" + std::to_string(i + 1), 2) + "\n";
  }
  grammar += "r100 ::= [a-z]";
  EXPECT_FALSE(is_dead(grammar, repeated("ab", 2000)));
  EXPECT_TRUE(is_dead(grammar, "ab0"));
}

TEST(EbnfLanguage, TakesLargeWordLists) {
  std::string grammar = "root ::= word (\" \" word)*\nword ::= \"w\"";
  for (int i = 0; i < 20'000; ++i) grammar += " | \"w" + std::to_string(i * 7) + "\"";
  derives({{grammar, {"w w7 w139993"}, {"w8", "w7 "}}});
}

TEST(EbnfLanguage, LimitsTheNestingOfGroups) {
  const auto nested = [](std::size_t depth) {
    return "root ::= " + repeated("(\"a\" ", depth) + repeated(")?", depth);
  };
  derives({{nested(200), {"", repeated("a", 200)}, {repeated("a", 201)}}});
  check_errors(&Compiler::ebnf, {{nested(100'000), ErrorCode::limit_exceeded, "nesting", 0, 0}});
}

}  // namespace
}  // namespace guideway::test

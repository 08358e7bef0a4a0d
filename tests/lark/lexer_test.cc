#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

void check_lexing(const std::vector<LanguageCase>& cases) {
  check_languages(&Compiler::lark, cases);
}

TEST(LarkLexer, TakesTheLongestMatch) {
  const std::string names = "\nNAME: /[A-Za-z]+/\n%ignore \" \"";
  check_lexing({
      {"start: NAME NAME" + names, {"a b"}, {"ab"}},
      {R"(start: "SELECT" NAME "FROM" NAME)" + names,
       {"SELECT a FROM b", "SELECTa FROMb"},
       {"SELECTaFROMb"}},
      {R"(start: "if" NAME | NAME "=")" + names, {"if x", "ifx=", "if="}, {"ifx"}},
      {"start: N (\".\" N | \"..\" N)*\nN: /[0-9]+(\\.[0-9]+)?/",
       {"1..2", "1.2.3", "1.2..3"},
       {"1...2"}},
      {"start: N \".\" N\nN: /[0-9]+(\\.[0-9]+)?/", {"1.2.3"}, {"1.2"}},
      {R"(start: "a" "b" "d"? | "abc" | "ab" "c" "!")", {"abc"}, {"abc!", "abd"}},
      {R"(start: "a" "b" "d"? | "abc")", {"ab", "abd"}, {"a"}},
      {"start: /[0-9]{1,3}/ /[0-9]+/", {"1234"}, {"123"}},
      {"start: /a*/ \"a\" | /b*/ /c/", {"a", "c", "bc"}, {"aa"}},
      {"start: NAME~3 \".\"" + names, {"a b c."}, {"a bc.", "a b c d."}},
      {"start: NAME (\"to\" NAME){0,4000000000}" + names, {"a to b to c"}, {"a to bto c"}},
      {"start: IF NAME | NAME \"=\"\nIF.2: \"if\"" + names, {"ifx"}, {"x"}},
  });
  check_errors(&Compiler::lark,
               {{"start: /a+/ \"ab\"", ErrorCode::unsatisfiable, "longest match", 0, 0}});
}

// So many distinct words of six letters, between bars.
std::string many_words(int count, std::string_view around) {
  Dice dice(1);
  std::string list;
  for (int i = 0; i < count; ++i) {
    list += around;
    for (int letter = 0; letter < 6; ++letter) list += static_cast<char>('a' + dice.below(26));
    list += std::string(around) + "|";
  }
  return list;
}

TEST(LarkLexer, DoesNotReadAReservedWordAsTwoNames) {
  for (const std::string& name :
       {std::string(R"(/[a-z]+/ & ~("for" | "if"))"), std::string(R"(/(?!(for|if)\b)[a-z]+/)"),
        "/[a-z]+/ & ~(" + many_words(500, "\"") + R"("for" | "if"i))"}) {
    const std::string grammar = "start: N N? \".\" | N N \"!\"\n%ignore \" \"\nN: " + name;
    check_lexing({{grammar, {"fo r.", "form.", "i.", "a b!"}, {"for.", "if.", "a if.", "ab!"}}});
    EXPECT_TRUE(byte_compiler().lark(grammar).unenforced().empty());
  }
  check_lexing({
      {"start: N \"-\" N | \"a-b\"\nN: /[a-z]+/ & ~\"if\"",
       {"a-b", "a-c", "i-b"},
       {"a-bc", "if-a"}},
      // These are not finitely many words.
      {"start: N \"b\"\nN: /[a-b]+/ & ~/.*ab.*/", {"ab"}, {"bb"}},
      {R"(start: /[a-b]*ab/ "a")", {"aba"}, {"ab"}},
  });
}

TEST(LarkLexer, HoldsALargeTerminalThatCannotTakeWhatFollows) {
  const Constraint list =
      byte_compiler().lark("start: W (\",\" W)*\nW: /" + many_words(800, "") + "x/");
  EXPECT_TRUE(list.unenforced().empty());
  EXPECT_TRUE(matches(list, "x,x"));
}

TEST(LarkLexer, ListsATerminalThatItLeavesNoPlaceFor) {
  for (const char* grammar : {R"(start: /.*/ "END")", R"(start: /.+/ %json {} | "END")"}) {
    const Constraint constraint = byte_compiler().lark(grammar);
    EXPECT_TRUE(matches(constraint, "END"));
    ASSERT_EQ(constraint.unenforced().size(), 1U) << grammar;
    EXPECT_TRUE(constraint.unenforced()[0].reason.starts_with(
        "line 1, column 8: this terminal is never written"));
  }
  EXPECT_TRUE(byte_compiler().lark(R"(start: /.*/ "</think>")").unenforced().empty());
}

TEST(LarkLexer, LetsATerminalEndAnywhereIfItsLoopLooksPastTheEnd) {
  const std::string open = R"(start: /((?!END).)+/ "END")";
  const std::string settled = R"(start: /((?!,).)+/ ("," | "x") /'((?!'').)*''/?)";
  check_lexing({{open, {"aEND", "aENEND"}, {"aENDEND"}}, {settled, {"ax,'a''"}, {"ax"}}});
  EXPECT_EQ(byte_compiler().lark(open).unenforced().size(), 1U);
  EXPECT_TRUE(byte_compiler().lark(settled).unenforced().empty());
}

TEST(LarkLexer, TakesHundredsOfLazyRules) {
  std::string start = "start: (";
  std::string rules = ")* TEXT\nTEXT: /(.|\\n)*/";
  for (int i = 0; i < 512; ++i) {
    const std::string name = "t" + std::to_string(i);
    start += (i == 0 ? "" : " | ") + name + " /[0-9]/";
    rules += "\n" + name + "[lazy]: TEXT \"<" + name + ">\"";
  }
  check_lexing({{start + rules, {"a<t3>1<t511>2 <t512>"}, {"<t3>x", "<t3><t4>1"}}});
}

TEST(LarkLexer, RunsIgnoredTextToItsEnd) {
  check_lexing({
      {"start: \"a\" \"b\"\n%ignore /#[^\\n]*/\n%ignore \"\\n\"",
       {"a#b\nb", "ab#"},
       {"a#b", "a# b"}},
      {"start: \"a\" %json {}\n%ignore /#[^\\n]*/\n%ignore \"\\n\"", {"a#\n1"}, {"a#1"}},
      {"start: \"1\" \"-\"+ \"2\"\n%ignore /--.*/\n%ignore \" \"", {"1- -2"}, {"1--2"}},
  });
}

TEST(LarkLexer, StopsALazyQuantifierAtItsFirstClose) {
  check_lexing({
      {R"(start: /".*?"/ "x"?)", {R"("a")", R"(""x)"}, {R"("a"b")"}},
      {"start: S+\nS: \"'\" /.*?/ \"'\" /[a-z]*/", {"'a'bc", "''x''"}, {"'a'b'"}},
      {R"(start: /'.*?(?<!\\)(\\\\)*?'/)", {R"('a\'b')", R"('\\')"}, {R"('\')", R"('\\'a')"}},
      {R"(start: /(<.+?>)+!/)", {"<a><>>!", "<a>b>!"}, {"<a>!b>!"}},
      {R"(start: /a{2,4}?/ /a?b/)", {"aab", "aaab"}, {"ab", "aaaab"}},
      // Neither Lark nor llguidance lets it win over a longer terminal.
      {R"(start: /'.*?'/ | /'''.*?'''/)", {"''", "'''a'''"}, {"'''"}},
  });
}

TEST(LarkLexer, LooksPastTheEndOfATerminal) {
  check_lexing({
      {R"(start: /a(?!b*)|c/ "d")", {"cd"}, {"ad"}},
      {R"(start: /if\b/ /[a-zé(]+/)", {"if(a"}, {"ifa", "ifé"}},
      {R"(start: /[+*]|\?(?![a-z]!)/ /[a-z]/ "!"?)", {"+a!", "?a"}, {"?a!"}},
  });
}

TEST(LarkLexer, LetsALazyRuleWin) {
  const std::string rest = "\nTEXT: /(.|\\n)*/\nhead[lazy]: TEXT \"<f\"\ncall: head \"1\"";
  for (const std::string start :
       {"call* TEXT", "call{0,1000} TEXT", "call start | TEXT", "call* call TEXT",
        "call start | call TEXT", "call (start | TEXT)", "a | b\na: call TEXT\nb: call call",
        "(call | TEXT)*"}) {
    check_lexing(
        {{"start: " + start + rest, {"a<f1", "<<f1 <", "<f1b<f1"}, {"a<f2", "<f1<f", "<f1 <f2"}}});
  }
  check_lexing({
      {"start: (\"a\" call* | \"b\") TEXT" + rest, {"b<f2"}, {"a<f2"}},
      {"start: (call | /[a-z]+/ | \"<\")*" + rest, {"a<<g", "a<f1<"}, {"a<f", "<fa"}},
      {"start: digit \"!\"\ndigit[lazy]: /[0-9]+/", {"1!"}, {"12!"}},
      {"start: a \"1\" | b \"2\"\na[suffix=\"xy\"]: /.*/\nb[suffix=\"y\"]: /.*/",
       {"xy1", "xy2", "y2"},
       {"yxy1"}},
      {"start: none \"a\"\nnone[lazy]: /.*/", {"a"}, {"ba"}},
  });
}

// A grammar in BNF whose terminals overlap, with a parser that really has a lexer.
class LexedGrammar {
 public:
  // Which lexemes a terminal must hold its own against.
  enum class Rivals : std::uint8_t { none, all_that_may_come_next };

  explicit LexedGrammar(Dice& dice) {
    constexpr std::array kPatterns = {"a",      "b",         "c",      "ab",      "aa",
                                      "abc",    "ca",        "a+",     "[ab]+",   "a*b",
                                      "a(bb)?", "[bc]{1,2}", "c[ab]*", "b[ab]*c", "(ab)+"};
    for (int i = 0; i <= kTerminals; ++i) {
      Terminal& terminal = terminals_.emplace_back();
      do terminal.pattern = kPatterns[dice.below(kPatterns.size())];
      while (std::ranges::count(terminals_, terminal.pattern, &Terminal::pattern) > 1);
      terminal.regex = std::make_unique<RE2>(terminal.pattern);
      terminal.is_lazy = i < kTerminals && dice.one_in(8);
    }
    ignores_ = dice.one_in(3);
    rules_.resize(1 + dice.below(3));
    const int rules = static_cast<int>(rules_.size());
    for (int rule = 0; rule < rules; ++rule) {
      for (int options = 1 + dice.below(3); options > 0; --options) {
        Symbols& option = rules_[rule].emplace_back();
        for (int length = dice.below(4); length > 0; --length) {
          // There is no left recursion, which the parser below could not take.
          const bool has_read =
              std::ranges::any_of(option, [](int symbol) { return symbol < kTerminals; });
          const int lowest = has_read ? 0 : rule + 1;
          const bool calls = lowest < rules && dice.one_in(3);
          option.push_back(calls ? kTerminals + lowest + dice.below(rules - lowest)
                                 : dice.below(kTerminals));
        }
      }
    }
  }

  std::string source() const {
    std::string text = "start: s" + std::to_string(kTerminals) + "\n";
    for (int i = 0; i < kTerminals; ++i) {
      const Terminal& terminal = terminals_[i];
      const bool is_word = terminal.pattern.find_first_not_of("abc") == std::string::npos;
      const std::string mark = is_word ? "\"" : "/";
      text += "s" + std::to_string(i) + (terminal.is_lazy ? "[lazy]: " : ": ") + mark +
              terminal.pattern + mark + "\n";
    }
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
      text += "s" + std::to_string(kTerminals + rule);
      for (const Symbols& option : rules_[rule]) {
        text += &option == rules_[rule].data() ? ":" : " |";
        for (const int symbol : option) text += " s" + std::to_string(symbol);
      }
      text += "\n";
    }
    return text + (ignores_ ? "%ignore /" + terminals_.back().pattern + "/" : "");
  }

  bool accepts(const std::string& text, Rivals rivals) {
    return accepts(text, {{kTerminals}}, rivals, false);
  }

  // Whether no text so far has had two parses at any point.
  bool was_deterministic() const { return is_deterministic_; }

  bool is_productive() const {
    std::vector<bool> productive(kTerminals, true);
    productive.resize(kTerminals + rules_.size());
    for (std::size_t i = 0; i < rules_.size() * rules_.size(); ++i) {
      productive[kTerminals + i % rules_.size()] =
          std::ranges::any_of(rules_[i % rules_.size()], [&](const Symbols& option) {
            return std::ranges::all_of(option,
                                       [&](int symbol) -> bool { return productive[symbol]; });
          });
    }
    return std::count(productive.begin(), productive.end(), false) == 0;
  }

 private:
  using Symbols = std::vector<int>;  // Terminals, and then rules. A stack has its top first.
  static constexpr int kTerminals = 4;

  struct Terminal {
    std::string pattern;
    std::unique_ptr<RE2> regex;
    bool is_lazy = false;
  };

  // The length of its longest match, or of a lazy one's shortest. Zero if there is none.
  static std::size_t match(const Terminal& terminal, const std::string& text) {
    std::size_t length = 0;
    for (std::size_t end = 1; end <= text.size() && (length == 0 || !terminal.is_lazy); ++end) {
      if (RE2::FullMatch(text.substr(0, end), *terminal.regex)) length = end;
    }
    return length;
  }

  void expand(const Symbols& stack, std::multiset<Symbols>& stacks) const {
    if (stack.empty() || stack.front() < kTerminals) {
      stacks.insert(stack);
      return;
    }
    for (Symbols longer : rules_[stack.front() - kTerminals]) {
      longer.insert(longer.end(), stack.begin() + 1, stack.end());
      expand(longer, stacks);
    }
  }

  bool accepts(const std::string& text, const std::set<Symbols>& before, Rivals rivals,
               bool may_skip) {
    std::multiset<Symbols> stacks;
    for (const Symbols& stack : before) expand(stack, stacks);
    if (text.empty()) return stacks.contains({});
    std::array<std::set<Symbols>, kTerminals> after;
    for (const Symbols& stack : stacks) {
      if (stack.empty()) continue;
      is_deterministic_ &= after[stack.front()].empty();
      after[stack.front()].emplace(stack.begin() + 1, stack.end());
    }
    const std::size_t skipped = ignores_ && may_skip ? match(terminals_.back(), text) : 0;
    std::array<std::size_t, kTerminals> lengths{};
    std::size_t longest = skipped;
    std::size_t first_lazy = std::string::npos;
    for (int i = 0; i < kTerminals; ++i) {
      if (!after[i].empty()) lengths[i] = match(terminals_[i], text);
      longest = std::max(longest, lengths[i]);
      if (terminals_[i].is_lazy && lengths[i] != 0) first_lazy = std::min(first_lazy, lengths[i]);
    }
    const bool lazy_wins = rivals != Rivals::none && first_lazy != std::string::npos;
    for (int i = 0; i < kTerminals; ++i) {
      const bool wins = lazy_wins ? terminals_[i].is_lazy && lengths[i] == first_lazy
                                  : rivals == Rivals::none || lengths[i] == longest;
      if (lengths[i] != 0 && wins && accepts(text.substr(lengths[i]), after[i], rivals, true))
        return true;
    }
    return skipped != 0 && !lazy_wins && accepts(text.substr(skipped), before, rivals, true);
  }

  std::vector<Terminal> terminals_;  // The last may be ignored.
  std::vector<std::vector<Symbols>> rules_;
  bool ignores_ = false;
  bool is_deterministic_ = true;
};

// The language is the lexer's own where there is only ever one parse. Otherwise it lies between
// that and the language in which each terminal only takes its own longest match.
TEST(LarkLexer, AgreesWithAParserThatHasALexer) {
  using Rivals = LexedGrammar::Rivals;
  std::vector<std::string> texts = {""};
  for (std::size_t i = 0; texts[i].size() < 5; ++i) {
    for (const char c : {'a', 'b', 'c'}) texts.push_back(texts[i] + c);
  }
  int exact_with_rivals = 0;
  for (std::uint32_t seed = 0; seed < 600; ++seed) {
    Dice dice(seed);
    LexedGrammar grammar(dice);
    if (!grammar.is_productive()) continue;
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + grammar.source());
    std::optional<Constraint> constraint;
    try {
      constraint = byte_compiler().lark(grammar.source());
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::unsatisfiable) << error.what();
    }
    std::vector<std::string> extra;
    bool rivals_matter = false;
    for (const std::string& text : texts) {
      const bool lexed = grammar.accepts(text, Rivals::all_that_may_come_next);
      const bool loosely = grammar.accepts(text, Rivals::none);
      const bool accepted = constraint && matches(*constraint, text);
      ASSERT_TRUE(accepted ? loosely : !lexed) << text << (accepted ? " is taken" : " is lost");
      if (accepted && !lexed) extra.push_back(text);
      rivals_matter |= loosely && !lexed;
    }
    if (!grammar.was_deterministic()) continue;
    ASSERT_EQ(extra, std::vector<std::string>());
    exact_with_rivals += rivals_matter ? 1 : 0;
  }
  EXPECT_GT(exact_with_rivals, 20);
}

TEST(LarkLexer, LeadsToNoDeadEnd) {
  std::vector<std::uint32_t> mask(byte_compiler().vocabulary().mask_words());
  Dialect whole_literals = kLark;
  whole_literals.splits_literals = false;
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const std::string source =
        seed % 2 == 0 ? LexedGrammar(dice).source()
                      : print(GrammarMaker(dice, false).make(), whole_literals) + "%ignore / +/";
    SCOPED_TRACE(source);
    std::optional<Matcher> matcher;
    try {
      matcher.emplace(byte_compiler().lark(source));
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::unsatisfiable) << error.what();
      continue;
    }
    for (int step = 0; step < 12 && !matcher->is_finished(); ++step) {
      matcher->fill_mask(mask);
      std::vector<TokenId> allowed;
      for (TokenId token = 0; token <= kEnd; ++token) {
        if (is_set(mask, token)) allowed.push_back(token);
      }
      ASSERT_FALSE(allowed.empty());
      ASSERT_TRUE(matcher->accept(allowed[dice.below(allowed.size())]));
    }
  }
}

}  // namespace
}  // namespace guideway::test

#include "grammar/builder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "frontend/ebnf/ebnf.h"
#include "support/random_grammar.h"

namespace guideway::grammar {
namespace {

struct Shape {
  std::set<RuleState*> states;
  std::set<const terminal::DfaState*> terminals;
  std::set<const LiteralTrie*> tries;
  std::size_t calls = 0;
};

Shape explore(RuleState* start) {
  Shape shape;
  std::vector<RuleState*> pending = {start};
  while (!pending.empty()) {
    RuleState* state = pending.back();
    pending.pop_back();
    if (state == nullptr || !shape.states.insert(state).second) continue;
    for (const Edge& edge : state->body().edges) {
      pending.insert(pending.end(), {edge.next, edge.callee});
      if (edge.kind == Edge::Kind::terminal) shape.terminals.insert(edge.terminal);
      if (edge.kind == Edge::Kind::literals) shape.tries.insert(edge.literals);
      if (edge.kind == Edge::Kind::call) ++shape.calls;
    }
  }
  return shape;
}

std::set<RuleState*> states_that_can_end(const Shape& shape) {
  std::set<RuleState*> ending;
  const auto leads_on = [&](const Edge& edge) {
    return ending.contains(edge.next) && (edge.callee == nullptr || ending.contains(edge.callee));
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (RuleState* state : shape.states) {
      if (state->body().accepting || std::ranges::any_of(state->body().edges, leads_on)) {
        grew |= ending.insert(state).second;
      }
    }
  }
  return ending;
}

class BuilderTest : public testing::Test {
 protected:
  Shape shape_of(std::string_view source) { return explore(ebnf::compile(source, workspace)); }

  const terminal::DfaState* terminal_of(const std::string& body) {
    const Shape shape = shape_of("root ::= " + body);
    EXPECT_EQ(shape.states.size(), 2U) << body;
    EXPECT_EQ(shape.terminals.size(), 1U) << body;
    return shape.terminals.empty() ? nullptr : *shape.terminals.begin();
  }

  test::Dice dice{0};
  Vocabulary vocabulary = test::random_vocabulary(dice);
  Limits limits;
  Arena arena;
  regular::Store expressions;
  number::Store numbers;
  terminal::Store terminals{expressions, numbers};
  Workspace workspace{arena, expressions, numbers, terminals, vocabulary, limits};
};

TEST_F(BuilderTest, RecursionAtAnEndIsALoop) {
  EXPECT_EQ(terminal_of(R"([ \t] root | "")"), terminal_of(R"([ \t]*)"));
  EXPECT_EQ(terminal_of(R"((root [ \t])?)"), terminal_of(R"([ \t]*)"));
  EXPECT_EQ(terminal_of(R"("\"" | [^"] root)"), terminal_of(R"([^"]* "\"")"));
  EXPECT_NE(terminal_of(R"([ab] odd | "" odd ::= [cd] root)"), nullptr);
}

TEST_F(BuilderTest, RecursionAtBothEndsIsALoop) {
  EXPECT_EQ(terminal_of(R"(root "+" root | "-" root | [0-9])"),
            terminal_of(R"("-"* [0-9] ("+" "-"* [0-9])*)"));
}

TEST_F(BuilderTest, ACaptureLeavesTheGrammarOfTheMasksAsItIs) {
  EXPECT_EQ(terminal_of(R"(a ("," a)*  a[capture] ::= [0-9]+)"),
            terminal_of(R"(a ("," a)*  a ::= [0-9]+)"));
  EXPECT_EQ(workspace.clips, 1U);
  workspace.marks_clips = true;
  EXPECT_EQ(shape_of("root[capture] ::= [0-9]+").calls, 2U);
}

TEST_F(BuilderTest, RecursionAtTheEndHasALanguage) {
  Builder builder(workspace);
  const auto any_rule = [](Node*) { return true; };
  Node* even = builder.rule();
  Node* odd = builder.rule();
  Node* nested = builder.rule();
  builder.define(even, builder.repeat(builder.sequence(builder.literal("a"), odd), 0, 1));
  builder.define(odd, builder.sequence(builder.literal("b"), even));
  builder.define(nested, builder.repeat(builder.sequence(nested, odd), 0, 1));
  const regular::Expr* language = builder.language(odd, any_rule);
  ASSERT_NE(language, nullptr);
  EXPECT_TRUE(expressions.matches(language, "babab"));
  EXPECT_FALSE(expressions.matches(language, "baba"));
  EXPECT_EQ(builder.language(nested, any_rule), nullptr);
  EXPECT_EQ(builder.language(odd, [&](Node* rule) { return rule != even; }), nullptr);
}

TEST_F(BuilderTest, LeftRecursionNeedsNoCallOfItsOwn) {
  EXPECT_EQ(shape_of("root ::= root <[1]> | <[2]>").calls, 0U);
}

TEST_F(BuilderTest, LevelsOfPrecedenceAreOneRule) {
  const std::string atom = R"x( atom ::= "x" | "(" root ")" gap ::= <[1]>?)x";
  const Shape levels = shape_of(R"(root ::= root gap "+" gap term | root gap "-" gap term | term
                                   term ::= power (gap "*" gap power)*
                                   power ::= power gap "^" gap atom | atom)" +
                                atom);
  const Shape flat = shape_of(R"(root ::= atom (gap [-+*^] gap atom)*)" + atom);
  EXPECT_EQ(levels.states.size(), flat.states.size());
  EXPECT_EQ(levels.calls, flat.calls);
}

TEST_F(BuilderTest, ASharedWideRuleIsOneTerminalEverywhere) {
  const Shape shape = shape_of(R"(root ::= "name: " text ", city: " text ("; " text){0,9} "."
                                  text ::= "'" [^']* "'")");
  EXPECT_EQ(shape.terminals, std::set{terminal_of(R"("'" [^']* "'")")});
}

TEST_F(BuilderTest, ALongRepeatOfWordsIsOneTerminal) {
  EXPECT_NE(terminal_of(R"((word " "?){1,5000} word ::= [a-z]+)"), nullptr);
}

TEST_F(BuilderTest, CharactersBesideRecursionAreReadInRuns) {
  for (const char* source :
       {R"(root ::= ([^<>] | "<" root ">")*)", R"(root ::= [^<>] root | "<" root ">" root | "")"}) {
    EXPECT_EQ(shape_of(source).terminals, std::set{terminal_of("[^<>]*")}) << source;
  }
}

TEST_F(BuilderTest, LiteralsAreOneTrie) {
  Builder builder(workspace);
  const std::array<std::string_view, 4> texts = {"red", "", "green", "red"};
  const Shape shape = explore(builder.finish(builder.literals(texts)));
  EXPECT_TRUE(shape.terminals.empty());
  ASSERT_EQ(shape.tries.size(), 1U);
  EXPECT_EQ((*shape.tries.begin())->end_literal, 3U);
}

TEST_F(BuilderTest, LookaroundKeepsItsOwnTerminal) {
  const regular::Expr* last = expressions.sequence(
      expressions.literal("a"), expressions.followed_by(expressions.empty_string()));
  Builder builder(workspace);
  const Shape shape = explore(builder.finish(builder.repeat(builder.text(last), 2, 2)));
  EXPECT_EQ(shape.terminals, std::set{terminals.text(last, terminal::Encoding::utf8)});
  EXPECT_EQ(shape.states.size(), 3U);
}

TEST_F(BuilderTest, EmbeddedStatesAreCalled) {
  RuleState* foreign = ebnf::compile(R"(root ::= "x")", workspace);
  Builder builder(workspace);
  const Shape shape = explore(builder.finish(builder.repeat(builder.embed(foreign), 1, 3)));
  EXPECT_TRUE(shape.states.contains(foreign));
  EXPECT_EQ(shape.calls, 3U);
}

TEST_F(BuilderTest, AnUndefinedRuleHasNoStrings) {
  Builder builder(workspace);
  EXPECT_THROW(builder.finish(builder.sequence(builder.literal("a"), builder.rule())), Error);
}

TEST_F(BuilderTest, EveryStateOfARandomGrammarCanEnd) {
  for (int i = 0; i < 1000; ++i) {
    const test::TestGrammar grammar = test::GrammarMaker(dice, true).make();
    if (!test::GrammarOracle(grammar).viable()) continue;
    const Shape shape = shape_of(print(grammar));
    ASSERT_EQ(states_that_can_end(shape).size(), shape.states.size()) << print(grammar);
    ASSERT_FALSE(shape.terminals.contains(nullptr)) << print(grammar);
  }
}

}  // namespace
}  // namespace guideway::grammar

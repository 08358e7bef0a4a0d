#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

struct Example {
  std::string name;
  std::vector<std::string> rejected;
};

std::string read_example(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(GUIDEWAY_TESTS_DIR "/../bench/grammars/" + file).rdbuf();
  return text.str();
}

// Cuts the text at random, so that its tokens span terminals and split characters.
std::vector<std::string> random_pieces(const std::string& text, Dice& dice) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size(); start += pieces.back().size()) {
    pieces.push_back(text.substr(start, 1 + dice.below(9)));
  }
  return pieces;
}

void check_mask_agrees_with_accept(Matcher& matcher, const std::vector<std::uint32_t>& mask,
                                   const Vocabulary& vocabulary) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary.size()); ++token) {
    const bool accepted = matcher.accept(token);
    if (accepted) matcher.rollback(1);
    ASSERT_EQ(is_set(mask, token), accepted) << quote(vocabulary.token_bytes(token));
  }
}

void check_example(const Example& example) {
  Dice dice(1);
  const std::vector<std::string> pieces = random_pieces(read_example(example.name + ".txt"), dice);
  ASSERT_GT(pieces.size(), 100U);
  const Compiler compiler(byte_vocabulary(pieces));
  const Constraint constraint = compiler.ebnf(read_example(example.name + ".gbnf"));
  Matcher matcher(constraint);
  std::vector<std::uint32_t> mask(compiler.vocabulary().mask_words());
  TokenId token = kEndThink;
  for (const std::string& piece : pieces) {
    SCOPED_TRACE("piece " + std::to_string(token - kEndThink) + quote(piece));
    matcher.fill_mask(mask);
    ASSERT_TRUE(is_set(mask, ++token));
    if (dice.one_in(8)) check_mask_agrees_with_accept(matcher, mask, compiler.vocabulary());
    ASSERT_TRUE(matcher.accept(token));
  }
  EXPECT_TRUE(matcher.is_complete());
  for (const std::string& text : example.rejected) EXPECT_FALSE(matches(constraint, text)) << text;
}

TEST(EbnfExamples, Sql) {
  check_example({"sql", {"SELECT FROM t;", "SELECT (1;", "SELECT 'a;", "DELETE FROM t WHERE;"}});
}

TEST(EbnfExamples, C) {
  check_example({"c", {"int main() {", "int x = 1 +;", "int x = 'ab';", "/* */ */ int x;"}});
}

TEST(EbnfExamples, Python) {
  check_example({"python", {"if x:\npass\n", "x = [1, 2\n", "def f():\n  pass\n", "x = 'a\n'\n"}});
}

}  // namespace
}  // namespace guideway::test

#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

TEST(RegexControlTokens, StandForTheirNamesSpelledWhole) {
  const Constraint constraint =
      byte_compiler().regex(R"(^(<think>|<\/think>){2}(a|[<]think\x3E)$)");
  EXPECT_TRUE(matches_tokens(constraint, {kThink, kEndThink, 'a'}));
  EXPECT_TRUE(matches_tokens(constraint, {kEndThink, kEndThink, kThink}));
  EXPECT_TRUE(matches(constraint, "<think></think>a"));
  EXPECT_FALSE(matches_tokens(constraint, {kThink, 'a'}));
  EXPECT_FALSE(matches_tokens(constraint, {kThink, kThink, kEndThink}));
}

TEST(RegexControlTokens, AreAllowedNowhereElse) {
  for (const char* pattern :
       {".*", "</?think>", "<think>?", "(?i)<think>", "(?!a)<think>", ".?^<think>"}) {
    const Constraint constraint = byte_compiler().regex(pattern);
    EXPECT_TRUE(matches(constraint, "<think>")) << pattern;
    EXPECT_FALSE(Matcher(constraint).allows(kThink)) << pattern;
  }
  Matcher around(byte_compiler().regex(".*</think>"));
  EXPECT_TRUE(around.accept(kEndThink) && around.is_complete());
  EXPECT_FALSE(around.allows('a'));

  Matcher in_schema(byte_compiler().json_schema(R"({"type": "string", "pattern": "^<think>$"})"));
  EXPECT_TRUE(in_schema.accept('"'));
  EXPECT_FALSE(in_schema.allows(kThink));
}

}  // namespace
}  // namespace guideway::test

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>
#include <string>
#include <vector>

#include "frontend/regex/regex.h"
#include "regular/model.h"
#include "support/format.h"
#include "support/text.h"

namespace guideway::regex {
namespace {

using regular::all_strings;

// Patterns and texts here keep to what RE2 and ECMA-262 agree on.
class AgainstRe2 : public testing::Test {
 protected:
  void compare(const std::string& pattern, const std::vector<std::string>& texts) {
    const RE2 oracle(pattern);
    ASSERT_TRUE(oracle.ok()) << pattern;
    const regular::Expr* whole = full_match(store, pattern);
    const regular::Expr* anywhere = search(store, pattern);
    for (const std::string& text : texts) {
      ASSERT_EQ(store.matches(whole, text), RE2::FullMatch(text, oracle)) << pattern << " " << text;
      ASSERT_EQ(store.matches(anywhere, text), RE2::PartialMatch(text, oracle))
          << pattern << " in " << text;
    }
  }

  std::string pick(const std::vector<std::string>& options) {
    return options[rng() % options.size()];
  }

  std::string random_pattern(int depth) {
    if (depth == 0) {
      return pick({"a", "B", "é", "\\n", ".", "[a-c]", "[^a]", "[^\\W]", "\\w", "\\S", "[à-ÿ\\n]",
                   "^", "$", "\\b", "\\A", "\\z", "[[:upper:]]", ""});
    }
    const std::string first = random_pattern(depth - 1);
    switch (rng() % 6) {
      case 0:
        return first + "|" + random_pattern(depth - 1);
      case 1:
        return pick({"(", "(?i:", "(?s:", "(?m:"}) + first + ")";
      case 2:
      case 3:
        return "(?:" + first + ")" + pick({"*", "+", "?", "*?", "{2}", "{0,2}", "{2,}", "{1,3}?"});
      default:
        return first + random_pattern(depth - 1);
    }
  }

  regular::Store store;
  std::mt19937 rng{1};
};

TEST_F(AgainstRe2, EverySmallPattern) {
  const std::vector<std::string> texts = all_strings({"a", "-"}, 4);
  std::vector<std::string> terms;
  for (const std::string atom : {"a", "-", ".", "^", "$", "\\b", "\\B"}) {
    for (const char* count : {"", "*", "{1,2}"}) terms.push_back("(" + atom + ")" + count);
  }
  for (const std::string& first : terms) {
    for (const std::string& second : terms) {
      for (const char* count : {"", "+", "{2}", "?a"}) {
        compare(fmt::format("({}{}){}", first, second, count), texts);
        compare(fmt::format("({}|{}){}", first, second, count), texts);
      }
    }
  }
}

TEST_F(AgainstRe2, RandomPatterns) {
  const std::vector<std::string> texts = all_strings({"a", "b", "É", "é", "\n"}, 3);
  for (int i = 0; i < 1000 && !HasFailure(); ++i) compare(random_pattern(2 + i % 4), texts);
}

TEST_F(AgainstRe2, PropertiesAndCases) {
  std::vector<std::string> texts;
  for (char32_t c = 0; c <= kMaxCodePoint; c += c < 0x2600 ? 1 : 211) {
    if (!is_surrogate(c)) append_utf8(texts.emplace_back(), c);
  }
  for (const char* pattern :
       {"\\pL", "\\p{Co}", "\\p{Cf}", "\\P{Han}", "(?i)[a-z]", "(?i)[^J-Sa]",
        "(?i)[\\x{B5}-\\x{3C2}]", "(?i)[\\x{2100}-\\x{24C0}]", "(?i)\\p{Lt}"}) {
    compare(pattern, texts);
  }
}

}  // namespace
}  // namespace guideway::regex

#include <iterator>

#include "matcher/fixture.h"
#include "matcher/tricky_schemas.h"

namespace guideway::matcher_test {
namespace {

bool accept_each_byte(Matcher& matcher, std::string_view text, std::size_t& count) {
  for (count = 0; count < text.size(); ++count) {
    if (!matcher.accept_text(text.substr(count, 1))) return false;
  }
  return true;
}

std::string_view added_text(const Vocabulary& vocabulary, TokenId token, bool is_first) {
  const std::string_view bytes = vocabulary.token_bytes(token);
  return bytes.substr(is_first && vocabulary.strips_leading_space() && bytes.starts_with(' '));
}

// What a fresh matcher, which never makes a mask, says of each token byte by byte.
Tokens allowed_bytewise(const Constraint& constraint, std::string_view text, bool is_first) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  Matcher matcher(constraint);
  std::size_t count = 0;
  EXPECT_TRUE(accept_each_byte(matcher, text, count));
  Tokens tokens;
  for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
    if (token == kEos && matcher.is_complete()) tokens.push_back(token);
    if (vocabulary.is_control(token)) continue;
    if (accept_each_byte(matcher, added_text(vocabulary, token, is_first), count)) {
      tokens.push_back(token);
    }
    matcher.rollback(count);
  }
  return tokens;
}

// The forced text, found by trying all 256 bytes each time.
std::string forced_bytewise(Matcher matcher) {
  std::string text;
  while (!matcher.is_complete()) {
    std::string next;
    for (int byte = 0; byte < 256 && next.size() < 2; ++byte) {
      if (!matcher.accept_text(std::string(1, static_cast<char>(byte)))) continue;
      matcher.rollback(1);
      next += static_cast<char>(byte);
    }
    if (next.size() != 1 || !matcher.accept_text(next)) break;
    text += next;
  }
  return text;
}

std::string differences(const Vocabulary& vocabulary, const Tokens& mask, const Tokens& expected) {
  Tokens tokens;
  std::set_symmetric_difference(mask.begin(), mask.end(), expected.begin(), expected.end(),
                                std::back_inserter(tokens));
  std::string text;
  for (const TokenId token : tokens) {
    text +=
        std::ranges::binary_search(mask, token) ? "\nonly in the mask: " : "\nnot in the mask: ";
    text += vocabulary.token_bytes(token);
  }
  return text;
}

void check_walk(const Constraint& constraint, const Constraint& twin, std::mt19937& random) {
  Matcher matcher(constraint);
  std::string text;
  for (int step = 0; step < 24 && !matcher.is_finished(); ++step) {
    const Tokens tokens = allowed(matcher);
    ASSERT_FALSE(tokens.empty()) << "after " << text;
    ASSERT_EQ(differences(twin.vocabulary(), tokens, allowed_bytewise(twin, text, step == 0)), "")
        << "after " << text;
    ASSERT_EQ(matcher.forced_text(), forced_bytewise(matcher.fork())) << "after " << text;
    const TokenId token = pick(tokens, random);
    ASSERT_TRUE(matcher.accept(token)) << "after " << text;
    text += added_text(twin.vocabulary(), token, step == 0);
  }
}

void check_schemas(const Vocabulary& vocabulary, int walks) {
  const Compiler compiler(vocabulary);
  const Compiler other(vocabulary);
  std::mt19937 random(2);
  for (const std::string_view schema : kTrickySchemas) {
    SCOPED_TRACE(schema);
    for (const JsonSchemaOptions& options : tricky_options()) {
      for (int walk = 0; walk < walks && !testing::Test::HasFatalFailure(); ++walk) {
        check_walk(compiler.json_schema(schema, options), other.json_schema(schema, options),
                   random);
      }
    }
  }
}

TEST(Masks, AgreeWithReadingByteByByte) { check_schemas(json_vocabulary(), 4); }

TEST(Masks, AgreeWhenALeadingSpaceIsStripped) { check_schemas(json_vocabulary(true), 1); }

TEST(Masks, AreTheSameAndCheaperInAWarmedIndex) {
  std::vector<std::string> words;
  words.reserve(9000);
  for (int i = 0; i < 9000; ++i) words.push_back(std::to_string(i) + (i % 3 == 0 ? "\"," : "\\n"));
  const Vocabulary vocabulary = make_vocabulary(words);
  const auto masks = [&](std::size_t cache_bytes, std::size_t step_work) {
    Limits limits;
    limits.cache_bytes = cache_bytes;
    limits.step_work = step_work;
    Matcher matcher(Compiler(vocabulary, limits).json_schema(R"({"type":"string","maxLength":7})"));
    std::vector<Mask> all;
    for (const char byte : std::string_view(R"("abcdefg)")) {
      EXPECT_TRUE(matcher.accept(byte));
      matcher.fill_mask(all.emplace_back(vocabulary.mask_words()));
    }
    return all;
  };
  constexpr std::size_t kTooSmallToWarm = std::size_t{8} << 20;
  EXPECT_EQ(masks(Limits().cache_bytes, 100), masks(kTooSmallToWarm, Limits().step_work));
  EXPECT_THROW(masks(kTooSmallToWarm, 100), Error);
}

TEST(Masks, RefuseAKeyThatOneTokenRepeatsBehindAnEscape) {
  Matcher matcher(Compiler(make_vocabulary({R"("a":1,"\u0061")", R"("a":1,"\u0062")"})).json());
  ASSERT_TRUE(matcher.accept('{'));
  const Tokens tokens = allowed(matcher);
  EXPECT_EQ(Tokens(tokens.end() - 2, tokens.end()), (Tokens{'}', kFirstWord + 1}));
}

}  // namespace
}  // namespace guideway::matcher_test

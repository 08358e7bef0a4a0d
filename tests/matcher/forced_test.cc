#include <stdexcept>
#include <utility>

#include "matcher/fixture.h"

namespace guideway::matcher_test {
namespace {

using Pieces = std::vector<std::string>;

// A matcher, and an encoder that takes the longest token each time.
class Forcing {
 public:
  Forcing(const Pieces& words, std::string_view pattern, bool strips_space = false)
      : vocabulary_(make_vocabulary(words, options(strips_space))),
        matcher_(Compiler(vocabulary_).regex(pattern)) {}

  Matcher& matcher() { return matcher_; }
  const Pieces& encoded() const { return encoded_; }

  // The encoder puts `prefix` before each text, as SentencePiece does with a space.
  Pieces forced(const std::string& prefix = "", std::size_t max_bytes = 100) {
    const Tokens tokens = matcher_.forced_tokens(
        [&](std::string_view text) { return encode(prefix + encoded_.emplace_back(text)); },
        max_bytes);
    EXPECT_EQ(matcher_.count_valid(tokens), tokens.size());
    Pieces pieces;
    for (const TokenId token : tokens) pieces.emplace_back(vocabulary_.token_bytes(token));
    return pieces;
  }

 private:
  static VocabularyOptions options(bool strips_space) {
    VocabularyOptions result;
    result.strips_leading_space = strips_space;
    return result;
  }

  Tokens encode(std::string_view text) const {
    Tokens tokens;
    while (!text.empty()) {
      TokenId best = static_cast<std::uint8_t>(text.front());
      for (TokenId token = kFirstWord; std::cmp_less(token, vocabulary_.size()); ++token) {
        const std::string_view bytes = vocabulary_.token_bytes(token);
        if (text.starts_with(bytes) && bytes.size() > vocabulary_.token_bytes(best).size()) {
          best = token;
        }
      }
      tokens.push_back(best);
      text.remove_prefix(vocabulary_.token_bytes(best).size());
    }
    return tokens;
  }

  Vocabulary vocabulary_;
  Matcher matcher_;
  Pieces encoded_;
};

TEST(ForcedText, RunsToTheFirstChoice) {
  const Compiler compiler(make_vocabulary());
  EXPECT_EQ(Matcher(compiler.choice({"abcx", "abcy"})).forced_text(), "abc");
  EXPECT_EQ(Matcher(compiler.regex("a[éè]")).forced_text(), "a\xC3");
  EXPECT_EQ(Matcher(compiler.regex("ab(cd)?")).forced_text(), "ab");
  EXPECT_EQ(Matcher(compiler.ebnf(R"(root ::= "ab" <end>? "cd")")).forced_text(), "ab");
}

TEST(ForcedText, IsBoundedAndDoesNotAdvance) {
  Matcher matcher(Compiler(make_vocabulary()).regex("a{1000}"));
  EXPECT_EQ(matcher.forced_text().size(), Matcher::kMaxForcedBytes);
  EXPECT_EQ(matcher.forced_text(0), "");
  EXPECT_TRUE(matcher.accept_text(matcher.forced_text(5000)));
  EXPECT_TRUE(matcher.accept(kEos));
  EXPECT_EQ(matcher.forced_text(), "");
}

TEST(ForcedText, KnowsWhichItemsAreUsedUp) {
  JsonSchemaOptions options;
  options.whitespace = Whitespace::compact;
  Matcher matcher(
      Compiler(make_vocabulary())
          .json_schema(R"({"uniqueItems":true,"items":{"enum":["red","blue"]}})", options));
  ASSERT_TRUE(matcher.accept_text(R"(["red",)"));
  EXPECT_EQ(matcher.forced_text(), R"("blue"])");
}

TEST(ForcedTokens, StopShortOfATokenThatCouldMerge) {
  const Pieces words = {"key", "=(", "=[", "y=<"};
  EXPECT_EQ(Forcing(words, "key=[(a]").forced(), Pieces{"key"});
  EXPECT_EQ(Forcing(words, "key=[ab]").forced(), (Pieces{"key", "="}));
  EXPECT_EQ(Forcing(words, "key=").forced(), (Pieces{"key", "="}));
  EXPECT_EQ(Forcing(words, "-key=[<a]").forced(), Pieces{"-"});
  EXPECT_EQ(Forcing(words, "-key").forced("", 3), Pieces{"-"});
}

TEST(ForcedTokens, LeaveOutATokenThatCouldTakeFromTheNext) {
  Matcher matcher(Compiler(make_vocabulary({"{}", "}}", "}},"})).regex(R"(a\{\}\}[,x])"));
  const Encoder encode = [](std::string_view /*text*/) { return Tokens{'a', '{', kFirstWord + 1}; };
  EXPECT_EQ(matcher.forced_tokens(encode), Tokens{'a'});
}

TEST(ForcedText, ATightBudgetForcesNothingFalse) {
  MatcherOptions options;
  options.max_tokens = 3;
  Matcher matcher(Compiler(make_vocabulary({"abcx", "abcyyy"})).regex("abc(x|yyy)"), options);
  EXPECT_EQ(matcher.forced_text(), "abc");
  EXPECT_TRUE(matcher.accept(kFirstWord));
  options.max_tokens = 2;
  EXPECT_EQ(Matcher(Compiler(make_vocabulary({"abcd"})).regex("abcd|x"), options).forced_text(),
            "");
}

TEST(ForcedTokens, TheEncoderSeesTheTextBefore) {
  Forcing forcing({"ab", "cd"}, "[ax]bcd");
  ASSERT_TRUE(forcing.matcher().accept('x'));
  EXPECT_EQ(forcing.forced(" "), (Pieces{"b", "cd"}));
  EXPECT_EQ(forcing.encoded(), Pieces{"xbcd"});

  // The encoder would have written "ab", but it is too late for that.
  forcing.matcher().reset();
  ASSERT_TRUE(forcing.matcher().accept('a'));
  EXPECT_EQ(forcing.forced(), (Pieces{"b", "cd"}));
  EXPECT_EQ(forcing.encoded(), (Pieces{"xbcd", "abcd", "bcd"}));
}

TEST(ForcedTokens, TheEncoderSeesOnlyWholeCharacters) {
  Forcing forcing({}, "語{20}x[éè]");
  for (int i = 0; i < 19; ++i) ASSERT_TRUE(forcing.matcher().accept_text("語"));
  ASSERT_TRUE(forcing.matcher().accept(0xE8));
  EXPECT_EQ(forcing.forced(), (Pieces{"\xAA", "\x9E", "x"}));
  EXPECT_EQ(forcing.encoded(), Pieces{"語語語語語語語語語語語x"});

  Forcing split({"é"}, "éx");
  ASSERT_TRUE(split.matcher().accept(0xC3));
  EXPECT_EQ(split.forced(), Pieces{});
  EXPECT_EQ(split.encoded(), Pieces{"éx"});
}

TEST(ForcedTokens, MindAStrippedLeadingSpace) {
  EXPECT_EQ(Forcing({" ab"}, "abc", true).forced(" "), (Pieces{" ab", "c"}));
  EXPECT_EQ(Forcing({" ab"}, "1", true).forced(" "), (Pieces{" ", "1"}));
  EXPECT_EQ(Forcing({" ab"}, " ab", true).forced(" "), (Pieces{" ", " ab"}));
  EXPECT_EQ(Forcing({" ab"}, " ab", true).forced(""), Pieces{});
  EXPECT_EQ(Forcing({" ab"}, "abc", false).forced(" "), Pieces{});
}

TEST(ForcedTokens, DistrustTheEncoder) {
  Matcher matcher(Compiler(make_vocabulary()).regex("ab"));
  const auto forced = [&](const Tokens& tokens) {
    return matcher.forced_tokens([&](std::string_view /*text*/) { return tokens; });
  };
  EXPECT_EQ(forced({kEnd, 'a', 'b', kEos}), (Tokens{'a', 'b'}));
  EXPECT_EQ(forced({'A', 'B'}), Tokens{});
  EXPECT_EQ(forced({}), Tokens{});
  EXPECT_THROW(forced({-1}), Error);
  EXPECT_THROW(matcher.forced_tokens(nullptr), Error);
  const Encoder broken = [](std::string_view /*text*/) -> Tokens { throw std::range_error(""); };
  EXPECT_THROW(matcher.forced_tokens(broken), std::range_error);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
}

}  // namespace
}  // namespace guideway::matcher_test

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <memory>

#include "api/constraint_impl.h"
#include "grammar/builder.h"
#include "matcher/fixture.h"
#include "support/text.h"

namespace guideway::matcher_test {
namespace {

using grammar::Builder;
using grammar::Node;

constexpr TokenId kCall = kFirstWord;         // <call>, an added token.
constexpr TokenId kCallEnd = kFirstWord + 1;  // </call>, an added token.
constexpr TokenId kCalm = kFirstWord + 2;     // <calm>, an added token.
constexpr TokenId kAb = kFirstWord + 3;       // An ordinary token.

Vocabulary marked_vocabulary() {
  VocabularyOptions options;
  options.added_token_ids = {kCall, kCallEnd, kCalm};
  return make_vocabulary(
      {"<call>", "</call>", "<calm>", "ab", "ba", "a<", "><", "<c", "call", "end>", ">a"}, options);
}

// No source makes a marker, so this runs a recipe of its own in the compiler's cache.
Constraint built(const Compiler& compiler, const std::function<Node*(Builder&)>& write) {
  const Constraint other = compiler.literal("");
  const runtime::Recipe recipe = [write](grammar::Workspace& workspace) {
    Builder builder(workspace);
    return builder.finish(write(builder));
  };
  return Constraint(std::make_shared<Constraint::Impl>(
      std::shared_ptr<CompilerCore>(other.impl(), &other.impl()->compiler()), recipe,
      std::nullopt));
}

Node* letters(Builder& b) {
  return b.repeat(b.chars(std::array{regular::CharRange{'a', 'b'}}), 1, regular::kUnbounded);
}

// x<call>ab<end>;[ab]+</call>, with three markers.
Node* one_call(Builder& b) {
  return b.sequence(std::array{b.literal("x"), b.marker(kCall, "<call>"), b.literal("ab"),
                               b.marker(kEnd, "<end>"), b.literal(";"), b.capture("v", letters(b)),
                               b.marker(kCallEnd, "</call>")});
}

// Added and control tokens first, and then the longest.
Tokens encode_marked(std::string_view text) {
  static const Vocabulary vocabulary = marked_vocabulary();
  Tokens tokens;
  for (; !text.empty(); text.remove_prefix(vocabulary.token_spelling(tokens.back()).size())) {
    TokenId best = static_cast<std::uint8_t>(text.front());
    for (TokenId token = kAb; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
      const std::string_view bytes = vocabulary.token_bytes(token);
      if (text.starts_with(bytes) && !vocabulary.find_token_at_start(text.substr(1))) best = token;
    }
    tokens.push_back(vocabulary.find_token_at_start(text).value_or(best));
  }
  return tokens;
}

bool takes_all(Matcher& matcher, const Tokens& tokens) {
  return std::ranges::all_of(tokens, [&](TokenId token) { return matcher.accept(token); });
}

bool is_output(const Constraint& constraint, const Tokens& tokens) {
  Matcher matcher(constraint);
  return takes_all(matcher, tokens) && matcher.is_complete();
}

TEST(TokenSymbols, AnAddedTokenThatIsNamedIsNeverText) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = compiler.ebnf(R"(root ::= .{2,} </call> "a" | "</call>")");
  EXPECT_TRUE(is_output(constraint, {kCall, kCallEnd, 'a'}));
  EXPECT_FALSE(is_output(constraint, {kAb, kCallEnd, 'b', kCallEnd, 'a'}));
  EXPECT_TRUE(is_output(constraint, {'<', '/', 'c', 'a', 'l', 'l', '>'}));
  Matcher matcher(constraint);
  EXPECT_FALSE(matcher.allows(kCallEnd));
  EXPECT_EQ(std::ranges::count(allowed(matcher), kCallEnd), 0);
  EXPECT_TRUE(is_output(compiler.regex(".*"), {kCallEnd}));
  EXPECT_TRUE(is_output(compiler.ebnf("root ::= .*  unused ::= </call>"), {kCallEnd}));
  EXPECT_TRUE(is_output(compiler.ebnf("root ::= !</call> .*"), {'a', kCallEnd}));
  EXPECT_TRUE(is_output(compiler.ebnf("root ::= <call> !</call>"), {kCall, kCall}));
}

TEST(TokenSymbols, TheyHoldForAllPartsOfAComposition) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint =
      compiler.sequence({compiler.regex(".*"), compiler.special_token(kCall), compiler.json()});
  EXPECT_TRUE(is_output(constraint, {'a', kCall, '"', kCalm, '"'}));
  EXPECT_FALSE(is_output(constraint, {kCall, '"', kCall, '"'}));
  EXPECT_FALSE(is_output(constraint, {kCall, 'x', kCall, '1'}));
}

TEST(TokenSymbols, AnOrdinaryTokenIsTheSymbolWhereItCanBe) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint =
      compiler.ebnf(R"(root ::= (<[261]> "1" | "ab2" | <[120]> "3" | "x4") "ab")");
  EXPECT_TRUE(is_output(constraint, {kAb, '1', kAb}));
  EXPECT_FALSE(is_output(constraint, {kAb, '2', kAb}));
  EXPECT_TRUE(is_output(constraint, {'a', 'b', '2', kAb}));
  EXPECT_TRUE(is_output(constraint, {'x', '3', kAb}));
  EXPECT_TRUE(is_output(constraint, {'x', '4', kAb}));
}

TEST(Markers, AMaskOffersOnlyTheToken) {
  const Compiler compiler(marked_vocabulary());
  Matcher matcher(built(compiler, one_call));
  ASSERT_TRUE(matcher.accept('x'));
  EXPECT_EQ(allowed(matcher), Tokens{kCall});
  EXPECT_TRUE(matcher.accept_text("<call>ab<end>;a</call>") && matcher.is_complete());
  const auto with_text = [](Builder& b) {
    return b.sequence(b.marker(kCall, "<call>"), b.literal("<call>"));
  };
  EXPECT_TRUE(is_output(built(compiler, with_text), {kCall, kCall}));
}

TEST(Markers, ForcedTextAndTokensGoOnThroughThem) {
  const Compiler compiler(marked_vocabulary());
  Matcher matcher(built(compiler, one_call));
  EXPECT_EQ(matcher.forced_text(), "x<call>ab");
  EXPECT_EQ(matcher.forced_text(4), "x");
  EXPECT_EQ(matcher.forced_tokens(encode_marked), (Tokens{'x', kCall, kAb, kEnd, ';'}));
  EXPECT_EQ(matcher.forced_tokens(encode_marked, 9), (Tokens{'x', kCall, kAb}));

  Matcher symbols(compiler.ebnf(R"(root ::= "x" <call> <end> "y" <eos>)"));
  EXPECT_EQ(symbols.forced_text(), "x");
  EXPECT_EQ(symbols.forced_tokens(encode_marked), (Tokens{'x', kCall, kEnd, 'y'}));
  Matcher either(compiler.ebnf(R"(root ::= "x" (<call> | "<y"))"));
  EXPECT_EQ(either.forced_tokens(encode_marked), Tokens{'x'});
}

TEST(Markers, EachCostsABudgetOneToken) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = built(compiler, one_call);
  EXPECT_NE(failure_of([&] { Matcher(constraint, {.max_tokens = 7}); }).find("8 is enough"),
            std::string::npos);
  Matcher matcher(constraint, {.max_tokens = 8});
  EXPECT_TRUE(matcher.accept_text("x<call>ab<e"));
  EXPECT_TRUE(takes_all(matcher, {'n', 'd', '>', ';', 'a', kCallEnd, kEos}));
  // The rest of a spelling takes a token for each piece, which a static bound must allow for.
  const std::string name = "<" + std::string(40, 'm') + ">";
  Matcher tight(built(compiler, [=](Builder& b) { return b.marker(kEnd, name); }),
                {.max_tokens = 30});
  EXPECT_FALSE(tight.accept_text("<m"));
  EXPECT_TRUE(tight.accept_text(name));
}

TEST(Markers, ABanSeesOnlyThoseWithText) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = built(compiler, one_call);
  EXPECT_EQ(failure_of([&] { compiler.ban_words({"call"}, constraint); }).substr(0, 13),
            "unsatisfiable");
  Matcher matcher(compiler.ban_words({"end", "a</"}, constraint));
  EXPECT_TRUE(matcher.accept_text("x<call>ab"));
  EXPECT_TRUE(takes_all(matcher, {kEnd, ';', 'a'}));
  EXPECT_FALSE(matcher.allows(kCallEnd));
  EXPECT_TRUE(matcher.accept_text("b</call>"));
}

TEST(Markers, APrefixMayEndAnywhereInThem) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = built(compiler, one_call);
  const std::string whole = "x<call>ab<end>;ba</call>";
  for (std::size_t size = 1; size <= whole.size(); ++size) {
    for (std::size_t shown = 0; shown <= size; ++shown) {
      for (const std::optional<std::size_t> budget : {std::optional<std::size_t>(), {12}}) {
        SCOPED_TRACE(whole.substr(0, size) + " after " + whole.substr(0, shown));
        Tokens tokens = encode_marked(whole.substr(0, shown));
        Matcher matcher(constraint,
                        {.max_tokens = budget, .prefix = whole.substr(0, size), .prompt = tokens});
        tokens.resize(tokens.size() - matcher.backed_off());
        for (int step = 0; step < 30 && !matcher.is_complete(); ++step) {
          const Tokens next = allowed(matcher);
          tokens.push_back(std::ranges::count(next, kCallEnd) != 0 ? kCallEnd : next.front());
          ASSERT_TRUE(matcher.accept(tokens.back()));
        }
        std::string written;
        for (const TokenId token : tokens) written += compiler.vocabulary().token_spelling(token);
        EXPECT_TRUE(written.starts_with(whole.substr(0, size))) << written;
        // Healing gives the model each marker as its token, even one that the prompt had cut.
        if (shown == size || whole.rfind('<', shown) >= shown) {
          EXPECT_TRUE(is_output(constraint, tokens)) << written;
        }
        EXPECT_TRUE(matcher.is_complete()) << written;
      }
    }
  }
}

TEST(Markers, ACutOneMayBeAnyThatStartsSo) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = built(compiler, [](Builder& b) {
    return b.choice(
        std::array{b.marker(kCall, "<call>"), b.marker(kCalm, "<calm>"), b.marker(kEnd, "<end>")});
  });
  Matcher matcher(constraint, {.prefix = "<ca", .prompt = Tokens{}});
  EXPECT_EQ(allowed(matcher), (Tokens{kCall, kCalm}));
  Matcher any(constraint, {.prefix = "<", .prompt = Tokens{}});
  EXPECT_EQ(allowed(any), (Tokens{kEnd, kCall, kCalm}));
  EXPECT_TRUE(any.accept(kEnd) && any.is_complete());
}

TEST(TokenSymbols, APrefixGivesThemByName) {
  const Compiler compiler(marked_vocabulary());
  const Constraint constraint = compiler.ebnf(R"(root ::= <end> <end> .* </call> "ok" <end>)");
  const std::string prefix = "<end><end>a</call>ok<end>";
  EXPECT_TRUE(Matcher(constraint, {.prefix = prefix}).is_complete());
  Matcher matcher(constraint, {.max_tokens = 8, .prefix = prefix, .prompt = Tokens{}});
  for (const TokenId token : Tokens{kEnd, kEnd, 'a', kCallEnd, 'o', 'k', kEnd, kEos}) {
    EXPECT_EQ(allowed(matcher), Tokens{token});
    ASSERT_TRUE(matcher.accept(token));
  }
}

TEST(Markers, TheirSpellingsSurviveAnEviction) {
  Limits limits;
  limits.cache_bytes = 1;
  const Compiler compiler(marked_vocabulary(), limits);
  Matcher matcher(built(compiler, one_call));
  ASSERT_TRUE(matcher.accept_text("x<call>ab<en"));
  for (int i = 0; i < 200; ++i) {
    Matcher other(compiler.regex("[a-z]{" + std::to_string(i + 1) + "}"));
    allowed(other);
  }
  EXPECT_TRUE(takes_all(matcher, {'d', '>', ';', kAb, kCallEnd}));
  EXPECT_EQ(matcher.captures(), (std::vector<CapturedText>{{"v", "ab"}}));
}

Node* random_node(Builder& b, std::mt19937& random, int depth) {
  const auto part = [&] { return random_node(b, random, depth - 1); };
  const auto token = static_cast<TokenId>(kEnd + random() % 6);
  switch (random() % (depth == 0 ? 6 : 14)) {
    case 0:
      return b.literal(std::array{"ab", "<call>", "a", "</call>b", "ba"}[random() % 5]);
    case 1:
      return b.repeat(b.chars({}, true), random() % 3, random() % 2 == 0 ? 8 : regular::kUnbounded);
    case 2:
      return b.tokens({&token, 1}, random() % 4 == 0);
    case 3:
      return b.marker(kEnd, "<end>");
    case 4:
      return b.marker(kCall, "<call>");
    case 5:
      return letters(b);
    case 6:
      return b.repeat(part(), 0, regular::kUnbounded);
    case 7:
      return b.capture("c", part());
    case 8:
    case 9:
      return b.choice(std::array{part(), part()});
    default:
      return b.sequence(std::array{part(), part()});
  }
}

// A build with assertions also checks each mask against the judge.
void walk_to_end(Matcher& matcher, std::size_t vocabulary_size, std::size_t budget,
                 std::mt19937& random) {
  for (std::size_t step = 0; step < (budget != 0 ? budget : 8) && !matcher.is_finished(); ++step) {
    const Tokens tokens = allowed(matcher);
    for (TokenId token = kEos; static_cast<std::size_t>(token) < vocabulary_size; ++token) {
      ASSERT_EQ(matcher.allows(token), std::ranges::binary_search(tokens, token)) << token;
    }
    const Tokens forced = matcher.forced_tokens(encode_marked);
    ASSERT_EQ(matcher.count_valid(forced), forced.size());
    if (budget == 0) {
      ASSERT_TRUE(matcher.fork().accept_text(matcher.forced_text()));
    }
    ASSERT_TRUE(matcher.accept(pick(tokens, random)));
    matcher.captures();
  }
  EXPECT_TRUE(budget == 0 || matcher.is_finished());
}

// Has the model write again the end of a prefix, which may stop inside a token.
void walk_after_prefix(const Constraint& constraint, std::size_t budget, std::mt19937& random) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  Matcher writer(constraint);
  MatcherOptions options{.prompt = Tokens{}};
  if (budget != 0) options.max_tokens = budget;
  for (std::size_t step = 0, shown = random() % 4; step < 3 && !writer.is_complete(); ++step) {
    const TokenId token = pick(allowed(writer), random);
    ASSERT_TRUE(writer.accept(token));
    options.prefix += vocabulary.token_spelling(token);
    if (step < shown) options.prompt->push_back(token);
  }
  options.prefix.resize(options.prefix.size() -
                        std::min<std::size_t>(options.prefix.size(), random() % 3));
  std::optional<Matcher> matcher;
  const std::string failure = failure_of([&] { matcher.emplace(constraint, options); });
  if (matcher) return walk_to_end(*matcher, vocabulary.size(), budget, random);
  EXPECT_TRUE(failure.starts_with("invalid_argument")) << failure;
}

TEST(TokenSymbols, MasksBudgetsAndBansAgreeOnRandomGrammars) {
  const Compiler compiler(marked_vocabulary());
  std::size_t walks = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Constraint plain = built(compiler, [seed](Builder& b) {
      std::mt19937 random(seed);
      return random_node(b, random, 3);
    });
    std::mt19937 random(seed);
    for (const std::size_t budget : {0, 3, 5, 9}) {
      std::optional<Matcher> matcher;
      const std::string failure = failure_of([&] {
        matcher.emplace(
            seed % 2 == 0 ? plain : compiler.ban_words({"b<", ">a", "aa"}, plain),
            MatcherOptions{.max_tokens = budget != 0 ? std::optional(budget) : std::nullopt});
      });
      if (!matcher) {
        EXPECT_TRUE(failure.find("is enough") != std::string::npos ||
                    failure.find("banned") != std::string::npos)
            << failure;
        continue;
      }
      ASSERT_NO_FATAL_FAILURE(walk_to_end(*matcher, compiler.vocabulary().size(), budget, random));
      if (seed % 2 == 0) {
        ASSERT_NO_FATAL_FAILURE(walk_after_prefix(plain, 2 * budget, random));
      }
      ++walks;
    }
  }
  EXPECT_GT(walks, 900U);
}

}  // namespace
}  // namespace guideway::matcher_test

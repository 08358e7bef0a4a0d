#include "agent/harness.h"

namespace guideway::test {
namespace {

std::vector<std::string> all_texts(std::string_view alphabet, std::size_t longest) {
  std::vector<std::string> texts = {""};
  for (std::size_t i = 0; texts[i].size() < longest; ++i) {
    for (const char letter : alphabet) texts.push_back(texts[i] + letter);
  }
  return texts;
}

TEST(Composition, JoinsConstraintsOfEveryKind) {
  const Compiler& c = compiler();
  const Constraint item =
      c.alternative({c.json_schema(R"({"type":"object"})"), c.regex("b+"),
                     c.ebnf(R"(root ::= "<" root? ">")"), c.choice({"x", "y"})});
  expect_language(c.sequence({c.literal("a"), c.repeat(item, 1, 2), c.literal("a")}),
                  {"aba", R"(a{"k":"v"}ba)", "a<<>>xa"}, {"aa", "axyxa", "a<<>a", "ab"});
  expect_language(c.sequence({}), {""}, {"a"});
  expect_language(c.repeat(c.regex("a?"), 2, 3), {"", "aaa"}, {"aaaa"});
  expect_language(c.repeat(c.literal("ab")), {"", "ababab"}, {"aba"});
}

TEST(Composition, ReadsOptionsThatStartWithTheSameLiteral) {
  const Compiler& c = compiler();
  const auto option = [&](const char* start, const char* pattern) {
    return c.sequence({c.literal(start), c.regex(pattern)});
  };
  const Constraint any = c.alternative(
      {option("a", "1"), option("ab", "2"), option("a", "3?"), option("b", "4"), c.regex("z")});
  expect_language(any, {"a1", "ab2", "a3", "a", "b4", "z"}, {"", "a2", "ab1", "b", "ab"});
  expect_language(c.repeat(any, 2, 2), {"aa", "ab4", "ab2z"}, {"a", "aaa"});
}

TEST(Composition, TellsATokenFromItsSpelling) {
  const Compiler& c = compiler();
  const std::vector<TokenId> token = encode("<|end|>");
  const std::vector<TokenId> spelled = spell_out("<|end|>");
  EXPECT_TRUE(accepts_tokens(c.special_token("<|end|>"), token));
  EXPECT_TRUE(accepts_tokens(c.special_token(token[0]), token));
  EXPECT_FALSE(accepts_tokens(c.special_token("<|end|>"), spelled));
  EXPECT_FALSE(accepts_tokens(c.literal("<|end|>"), token));
  EXPECT_FALSE(accepts_tokens(c.free_text(), token));
  expect_language(c.marker("a<|end|>[ARGS]<b>"), {"a<|end|>[ARGS]<b>"}, {"a<|end|><b>"});
  EXPECT_FALSE(accepts_tokens(c.marker("<|end|>"), spelled));
  EXPECT_TRUE(Matcher(c.marker("<|end|>")).accept_text("<|end|>"));
  EXPECT_TRUE(accepts_tokens(c.free_text({"<|end|>"}), spelled));
  expect_language(c.free_text({"<|end|>"}), {"<|en<|end|>"}, {"a", "<|end|>a<|end|>"});
}

TEST(Composition, EndsFreeTextAtTheFirstMarker) {
  const std::vector<std::vector<std::string>> cases = {
      {"aa"}, {"aba"}, {"ab", "ba"}, {"abb", "bb"}, {"a", "bac"}, {"abc", "ca", "bb"}};
  for (const std::vector<std::string>& markers : cases) {
    const Constraint constraint = compiler().free_text(markers);
    for (const std::string& text : all_texts("abc", 5)) {
      std::size_t first_end = std::string::npos;
      for (const std::string& marker : markers) {
        const std::size_t start = text.find(marker);
        if (start != std::string::npos) first_end = std::min(first_end, start + marker.size());
      }
      EXPECT_EQ(accepts(constraint, text), first_end == text.size()) << markers[0] << " " << text;
    }
  }
}

TEST(Composition, SpellsNoMarkerAcrossASeam) {
  const Compiler& c = compiler();
  const Constraint text = c.structural_tag(R"({"format":{"type":"any_text","excludes":["abc"]}})");
  expect_language(text, {"", "ab", "cab"}, {"abc"});
  for (const Constraint& joined :
       {c.sequence({text, text}), c.repeat(text), c.sequence({text, c.regex("c?")})}) {
    for (const std::string& output : all_texts("abc", 5)) {
      if (output.find("abc") == std::string::npos) continue;
      EXPECT_FALSE(accepts(joined, output)) << output;
    }
    EXPECT_TRUE(accepts(joined, "acbc"));
  }
}

TEST(Composition, BuildsASharedPartOnce) {
  const Compiler& c = compiler();
  Constraint doubled = c.json_schema(R"({"type":"string","format":"unheard-of"})");
  for (int level = 0; level < 100; ++level) {
    doubled = c.alternative(
        {c.sequence({doubled, c.literal("a")}), c.sequence({doubled, c.literal("b")})});
    ASSERT_EQ(doubled.unenforced().size(), 1);
  }
  EXPECT_EQ(doubled.unenforced()[0].pointer, "/format");
  expect_language(doubled, {"\"\"" + std::string(99, 'a') + "b"}, {"\"\"" + std::string(99, 'a')});
}

TEST(Composition, OutlivesItsPartsAndTheCache) {
  const auto make = [] {
    const Compiler c(small_vocabulary(), {.cache_bytes = 1});
    return c.sequence({c.request(R"({"json":{"enum":["left","right"]}})"), c.regex("[0-9]+")});
  };
  expect_language(make(), {"\"left\"12"}, {"\"up\"1"});
}

TEST(Composition, RefusesBadCalls) {
  const Compiler& c = compiler();
  const Constraint part = c.literal("a");
  EXPECT_EQ(fault_of([&] { Compiler(small_vocabulary()).sequence({part}); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { Compiler(c).sequence({part}); }), "none");
  EXPECT_EQ(fault_of([&] { c.alternative({}); }), "unsatisfiable");
  EXPECT_EQ(fault_of([&] { c.repeat(part, 2, 1); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { c.repeat(part, 0, std::size_t{1} << 32); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { c.special_token("<none>"); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { c.special_token(-1); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { c.free_text({""}); }), "invalid_argument");
  EXPECT_EQ(fault_of([&] { c.literal("\xFF"); }), "syntax");
  const auto nest_without_end = [&] {
    for (Constraint whole = part;;) whole = c.sequence({whole, part});
  };
  EXPECT_EQ(fault_of(nest_without_end), "limit_exceeded");
}

TEST(Reasoning, ComesFirstAsTheModeSays) {
  const auto with = [](Thinking thinking) {
    return compiler().reasoning(compiler().regex("[0-9]+"), {.thinking = thinking});
  };
  const std::string whole = "<think>\nhm\n</think>\n\n42";
  const std::string inside = "hm\n</think>\n\n42";
  expect_language(with(Thinking::off), {"42"}, {whole, inside});
  expect_language(with(Thinking::optional), {"42", whole},
                  {inside, "<think>a</think>", "<think>a</think>b</think>1"});
  expect_language(with(Thinking::required), {whole}, {"42", inside});
  expect_language(with(Thinking::started), {inside, "</think>1"}, {"42"});
  EXPECT_EQ(fault_of([] { compiler().reasoning(compiler().json(), {.format = "<t>${text}"}); }),
            "invalid_argument");
}

TEST(Reasoning, KeepsToItsBudget) {
  const Compiler& c = compiler();
  const Constraint thought = c.reasoning(c.free_text(), {.max_tokens = 2});
  EXPECT_TRUE(accepts_tokens(thought, encode("<think>abab</think>long after")));
  EXPECT_TRUE(accepts_tokens(thought, encode("<think>abx</think>")));
  EXPECT_TRUE(accepts_tokens(thought, spell_out("<think>ab</think>")));
  EXPECT_FALSE(accepts_tokens(thought, spell_out("<think>abc</think>")));
  EXPECT_FALSE(accepts_tokens(thought, encode("<think>ababab</think>")));
  EXPECT_FALSE(accepts_tokens(thought, spell_out("<think>a\xC3\xA9</think>")));

  const Constraint started =
      c.reasoning(c.regex("1"), {.thinking = Thinking::started, .max_tokens = 1});
  EXPECT_TRUE(accepts_tokens(started, encode("ab</think>1")));
  EXPECT_FALSE(accepts_tokens(started, encode("abab</think>1")));
  expect_language(c.reasoning(c.regex("1"), {.max_tokens = 0}), {"<think></think>1"},
                  {"<think>a</think>1"});
}

TEST(Reasoning, CanCloseWithAMarkerThatOverlapsItself) {
  const Constraint text = compiler().free_text({"```"}, 2);
  expect_language(text, {"x```", "xy```", "`x```"}, {"xyz```", "x````"});
}

}  // namespace
}  // namespace guideway::test

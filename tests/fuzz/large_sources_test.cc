#include <gmock/gmock.h>

#include "fuzz/sources.h"

namespace guideway::test {
namespace {

using testing::HasSubstr;

// Work that grew with the square of the count would be many times this limit.
void check_linear(const std::vector<Sample>& samples) {
  constexpr std::size_t kCount = 1500;
  Limits limits;
  limits.compile_work = 400 * kCount;
  for (const Sample& sample : samples) {
    EXPECT_EQ(outcome_of(sample.read, expand(sample.source, kCount), sample.output, limits),
              "taken")
        << sample.source;
  }
}

TEST(LargeSources, GrammarsTakeLinearWork) {
  check_linear({{kRegexReader, "«a@|»b", "a77"},
                {kGbnfReader, "root ::= «a@ | »\"b\"\n«a@ ::= \"(\" root \"@\"\n»", "(b77"},
                {kLarkReader, "start: A77\n«%import common.INT -> A@\n»", "12"}});
}

TEST(LargeSources, SchemasTakeLinearWork) {
  check_linear(
      {{kSchemaReader, R"({"prefixItems":[«{"$ref":"#/a/b@"},»{}],"a":{«"b@":{},»"$id":"a"}})",
        "[1]"},
       {kSchemaReader,
        R"({"prefixItems":[«{"$ref":"#a@"},»{}],"$defs":{«"@":{"$anchor":"a@"},»"":{}}})", "[1]"},
       {kSchemaReader, R"({"oneOf":[«{"type":"object","required":["a"],
         "properties":{"a":{"const":@},"b":{"format":"date"}}},»{"type":"null"}]})",
        "null"}});
}

TEST(LargeSources, StructuralTagsTakeLinearWork) {
  const std::string tag = R"("end":">","content":)" + kLetterA + "}";
  check_linear(
      {{kTagReader,
        R"({"format":{"type":"triggered_tags","triggers":[«"<@:",»"["],"tags":[«{"begin":"<@:",)" +
            tag + R"(,»{"begin":"[",)" + tag + "]}}",
        "<77:a>"},
       {kTagReader,
        R"({"format":{"type":"token_triggered_tags","trigger_tokens":[«60,»60],"tags":[«{"begin":{"token":60},)" +
            tag + R"(,»{"begin":{"token":60},)" + tag + "]}}",
        ""}});
}

// These multiply one part of the source by another.
TEST(LargeSources, ProductsAreMetered) {
  Limits limits;
  limits.compile_work = 200'000;
  const std::vector<Sample> samples = {
      {kTagReader, R"({"format":{"begin":"","end":[«"@",»"a"],
         "content":{"type":"or","elements":[«{"type":"any_text"},»{"type":"any_text"}]}}})",
       ""},
      {kTagReader, R"({"format":{"begin":"","end":"«aaaaaaaa»","content":{"type":"any_text"}}})",
       ""},
      {kSchemaReader, R"({"$defs":{"a":{"$id":"a","$dynamicAnchor":"a","items":{"$dynamicRef":"#a"},
         "maxLength":1.«0000000000»}},"prefixItems":[«{"$id":"@","$dynamicAnchor":"a","$ref":"a"},»{}]})",
       ""}};
  for (const Sample& sample : samples) {
    EXPECT_THAT(outcome_of(sample.read, expand(sample.source, 500), "", limits),
                HasSubstr("compile_work"))
        << sample.source;
  }
}

TEST(LargeSources, ReadersCountTheirMemory) {
  Limits limits;
  limits.constraint_bytes = std::size_t{1} << 20;
  // Each is cut short, so that only its reader takes memory.
  const std::vector<Sample> samples = {{kSchemaReader, "[«1,»", ""},
                                       {kRegexReader, "(«aaaa»", ""},
                                       {kGbnfReader, "root ::= [«aaaa»", ""},
                                       {kLarkReader, "start: (« a»", ""}};
  for (const Sample& sample : samples) {
    EXPECT_THAT(outcome_of(sample.read, expand(sample.source, 40'000), "", limits),
                HasSubstr("constraint_bytes"))
        << sample.source;
  }
}

TEST(LargeSources, TokenizersWithHugeIdsOrCountsAreRefused) {
  const auto outcome = [](const std::string& steps, const std::string& rest) {
    const std::string decoder = R"({"decoder":{"type":"Sequence","decoders":[)" + steps + "]},";
    return outcome_of(kTokenizerReader, expand(decoder + rest + "}", 100), "a");
  };
  EXPECT_EQ(outcome("", R"("model":{"vocab":{"a":1,"b":20000}})"), "taken");
  for (const char* rest :
       {R"("model":{"vocab":{"a":16000000}})", R"("model":{"vocab":[["a",0]],"unk_id":16000000})",
        R"("model":{"vocab":{}},"added_tokens":[{"id":16000000,"content":"a"}])"}) {
    EXPECT_THAT(outcome("", rest),
                HasSubstr("the id 16000000 is far past the file's 1 tokens at /"));
  }
  for (const char* steps : {R"(«{"type":"Metaspace","replacement":"_"},»{"type":"Fuse"})",
                            R"({"type":"Metaspace","replacement":"«_»"})"}) {
    EXPECT_THAT(outcome(steps, R"("model":{"vocab":{"a":1}})"), HasSubstr("past 16 replacements"));
  }
}

}  // namespace
}  // namespace guideway::test

#include <gmock/gmock.h>
#include <pthread.h>

#include "fuzz/sources.h"
#include "support/arena.h"

namespace guideway::test {
namespace {

// The promise is for optimised builds. Others have far larger frames.
#if defined(__OPTIMIZE__) && !defined(GUIDEWAY_ADDRESS_SANITIZER)
constexpr std::size_t kStackBytes = std::size_t{512} << 10;
#else
constexpr std::size_t kStackBytes = std::size_t{8} << 20;
#endif

std::string outcome_on_a_small_stack(const Sample& sample, std::size_t depth) {
  std::string outcome;
  auto job = [&] {
    outcome = outcome_of(sample.read, expand(sample.source, depth), expand(sample.output, depth));
  };
  const auto start = [](void* call) -> void* {
    (*static_cast<decltype(job)*>(call))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, start, &job) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return outcome;
}

// Each is taken at the depth, and refused far past it. In between, either will do.
void check_depths(std::size_t depth, const std::vector<Sample>& samples) {
  for (const Sample& sample : samples) {
    SCOPED_TRACE(quote(sample.source));
    EXPECT_EQ(outcome_on_a_small_stack(sample, depth), "taken");
    const auto too_deep = testing::HasSubstr("nesting");
    for (const std::size_t deeper : {255, 765}) {
      EXPECT_THAT(outcome_on_a_small_stack(sample, deeper), testing::AnyOf("taken", too_deep));
    }
    EXPECT_THAT(outcome_on_a_small_stack(sample, 3000), too_deep);
  }
}

TEST(DeepSources, RegexesAndGrammars) {
  check_depths(250, {{kRegexReader, "«(a»b«)*»", "«a»b"},
                     {kRegexReader, "«(?=»b«)»b", "b"},
                     {kGbnfReader, R"(root ::= «("a" | "b" »root«)»)", "bba"},
                     {kLarkReader, R"(start: «("a" | "b" »start«)»)", "bba"},
                     {kLarkReader, R"(start: «["a" »"b"«]»)", "aa"},
                     {kLarkReader, R"(start: «~~»"a")", "a"}});
}

TEST(DeepSources, Schemas) {
  check_depths(
      250, {{kSchemaReader, R"(«{"type":"array","minItems":1,"items":»{}«}»)", "«[»1«]»"},
            {kSchemaReader, R"(«{"type":"array","contains":»{}«}»)", "«[»1«]»"},
            {kSchemaReader, R"(«{"propertyNames":»{"maxLength":1}«}»)", R"({"a":1})"},
            {kSchemaReader, R"(«{"unevaluatedItems":»false«}»)", "[]"},
            {kSchemaReader, R"({"const":«[»1«]»})", "«[»1«]»"},
            {kSchemaReader,
             R"(«{"$id":"a/","items":»{"$id":"b","format":"x","items":{"$ref":"b"}}«}»)", "1"}});
}

TEST(DeepSources, StructuralTags) {
  const std::string tags = R"({"format":«{"begin":"<","end":">","content":»)" + kLetterA + "«}»}";
  check_depths(250,
               {{kTagReader, tags, "«<»a«>»"},
                {kTagReader, R"({"format":«{"type":"plus","content":»)" + kLetterA + "«}»}", "a"}});
  check_depths(
      80, {{kTagReader, R"({"format":«{"type":"dispatch","rules":[["<",»)" + kLetterA + "«]]}»}",
            "b"}});
}

TEST(DeepSources, OneInsideAnother) {
  check_depths(100, {{kLarkReader, "start: «(»/«(»a«)»/«)»", "a"},
                     {kLarkReader, R"(start: «(»%json «{"items":»{}«}»«)»)", "[]"},
                     {kTagReader, R"({"format":«{"type":"optional","content":»{"type":"grammar",
                        "syntax":"lark","grammar":"start: «(»/a/«)»"}«}»})",
                      "a"}});
}

// Tags that begin alike are read together, which nests although the source does not.
TEST(DeepSources, TagsThatShareALongBeginning) {
  const auto level = [](const std::string& thoughts) {
    const std::string begin = R"({"end":"","begin":")" + thoughts + R"(","content":)";
    return R"({"type":"tags_with_separator","separator":"","tags":[)" + begin + kLetterA + "}," +
           begin;
  };
  const Sample wide = {kTagReader, R"({"format":)" + level("«<think>»") + kLetterA + "}]}}",
                       "«<think>»a"};
  EXPECT_EQ(outcome_on_a_small_stack(wide, 2000), "taken");
  const Sample tall = {
      kTagReader, R"({"format":«)" + level(repeated("<think>", 200)) + "»" + kLetterA + "«}]}»}",
      ""};
  EXPECT_THAT(outcome_on_a_small_stack(tall, 80), testing::HasSubstr("nesting"));
}

TEST(DeepSources, Decoders) {
  check_depths(120, {{kTokenizerReader, R"({"model":{"vocab":{"a":1}},"decoder":
                        «{"type":"Sequence","decoders":[»{"type":"Fuse"}«]}»})",
                      "a"}});
}

}  // namespace
}  // namespace guideway::test

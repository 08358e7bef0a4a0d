#include "agent/harness.h"

namespace guideway::test {
namespace {

Constraint tag_format(const std::string& format) {
  return compiler().structural_tag(R"({"type":"structural_tag","format":)" + format + "}");
}

const std::string kDigit = R"({"type":"regex","pattern":"[0-9]"})";
const std::string kTags = R"("tags":[{"begin":"<f=a>","content":)" + kDigit + R"(,"end":"</f>"},
    {"type":"tag","begin":"<f=b>","content":{"type":"any_text"},"end":["</f>","!"]}])";

TEST(StructuralTag, JoinsPlainFormats) {
  expect_language(tag_format(R"({"type":"sequence","elements":[
      {"type":"const_string","value":"<|start|>a"},
      {"type":"or","elements":[{"type":"json_schema","json_schema":{"type":"null"}},
                               {"type":"grammar","grammar":"root ::= \"g\""}]}]})"),
                  {"<|start|>anull", "<|start|>ag"}, {"<|start|>a", "anull"});
  const auto repeated = [](const std::string& head) {
    return tag_format("{" + head + R"(,"content":)" + kDigit + "}");
  };
  expect_language(repeated(R"("type":"optional")"), {"", "1"}, {"12"});
  expect_language(repeated(R"("type":"plus")"), {"1", "123"}, {""});
  expect_language(repeated(R"("type":"star")"), {"", "123"}, {"a"});
  expect_language(repeated(R"("type":"repeat","min":2,"max":3)"), {"12", "123"}, {"1", "1234"});
  expect_language(repeated(R"("type":"repeat","min":2,"max":-1)"), {"12345"}, {"1"});
}

TEST(StructuralTag, ReadsSchemaOptions) {
  const std::string schema =
      R"("json_schema":{"properties":{"a":{"type":"string"},"b":{}},"required":["a","b"]})";
  expect_language(tag_format(R"({"type":"json_schema",)" + schema + "}"), {R"({"a":"",  "b":1})"},
                  {R"({"b":1,"a":""})"});
  expect_language(tag_format(R"({"type":"json_schema","any_order":true,"max_whitespace_cnt":1,)" +
                             schema + "}"),
                  {R"({"b":1, "a":""})"}, {R"({"b":1})", R"({"a":"",  "b":1})"});
  const std::string first = "<parameter=a>\nx\n</parameter>";
  for (const char* head : {R"("qwen_xml_parameter")", R"("json_schema","style":"qwen_xml")"}) {
    expect_language(tag_format(std::string(R"({"type":)") + head + "," + schema + "}"),
                    {first + "\n<parameter=b>\n1\n</parameter>"}, {first});
  }
}

TEST(StructuralTag, ReadsExcludesAndSyntax) {
  const std::string schema = R"({"type":"json_schema","json_schema":{"type":"null"},"excludes":)";
  expect_language(tag_format(schema + "[]}"), {"null"}, {"1"});
  expect_language(tag_format(schema + R"(["null"]})"), {"null"}, {"1"});
  EXPECT_THROW(tag_format(schema + R"([""]})"), Error);
  const std::string grammar = R"({"type":"grammar","grammar":"start: /a+/","syntax":)";
  expect_language(tag_format(grammar + R"("lark"})"), {"aa"}, {"b"});
  EXPECT_THROW(tag_format(grammar + R"("ebnf"})"), Error);
  EXPECT_THROW(tag_format(grammar + R"("peg"})"), Error);
}

TEST(StructuralTag, BoundsFreeText) {
  expect_language(tag_format(R"({"type":"any_text","max_chars":2,"excludes":["no"]})"),
                  {"", "éé", "n"}, {"no", "abc"});
  expect_language(
      tag_format(R"({"begin":"(","content":{"type":"any_text","max_tokens":2},"end":"]]"})"),
      {"(xy]]", "(]x]]"}, {"(xyz]]", "(x]]]"});
  expect_language(tag_format(R"({"type":"sequence","elements":[
      {"type":"any_text","excludes":["abc"]},{"type":"const_string","value":"c"}]})"),
                  {"ac", "c"}, {"abc"});
}

TEST(StructuralTag, TriggersTags) {
  const auto with = [](const std::string& flags) {
    return tag_format(R"({"type":"triggered_tags","triggers":["<f="],"excludes":["bad"],)" + flags +
                      kTags + "}");
  };
  const std::string a = "<f=a>1</f>";
  expect_language(with(""), {"", "x<", "x" + a + "y<f=b>free<f=!z" + a},
                  {"<f=c>1</f>", "<f=", "bad", a + "bad", "<f=b>x!y</f><f=", "<f=b>x"});
  expect_language(with(R"("at_least_one":true,)"), {a, a + "x" + a + "y"}, {"", "x" + a});
  expect_language(with(R"("stop_after_first":true,)"), {"x", "x" + a}, {a + "x", a + a});
  expect_language(with(R"("at_least_one":true,"stop_after_first":true,)"), {a}, {"x" + a, a + a});
  expect_language(tag_format(R"({"type":"tags_with_separator","separator":",",)" + kTags + "}"),
                  {"", a, a + ",<f=b>!"}, {a + ",", a + a, "x"});
  expect_language(compiler().structural_tag(R"({"triggers":["<f"],"structures":[
      {"begin":"<f=a>","schema":{"type":"integer"},"end":"</f>"}]})"),
                  {"x" + a + "y" + a}, {"<f=b>1</f>", "<f=a>x</f>"});
  expect_language(compiler().structural_tag(R"({"triggers":["<f"],"at_least_one":true,"structures":[
      {"begin":"<f=a>","schema":{"type":"integer"},"end":"</f>"}]})"),
                  {a, a + "y" + a}, {"", "x" + a});
}

TEST(StructuralTag, Dispatches) {
  const std::string rules = R"({"type":"dispatch","rules":[["#",)" + kDigit +
                            R"(],["<|end|>",{"type":"const_string","value":"."}]])";
  expect_language(tag_format(rules + "}"), {"a#1b<|end|>.#2c"}, {"a#", "#a", "<|end|>a"});
  expect_language(tag_format(rules + R"(,"loop":false})"), {"a", "a#1"}, {"a#1b"});
}

TEST(StructuralTag, ReadsTokens) {
  const auto takes = [](const std::string& format, const char* text) {
    return accepts_tokens(tag_format(format), encode(text));
  };
  EXPECT_TRUE(takes(R"({"type":"token","token":"ab"})", "ab"));
  EXPECT_TRUE(takes(R"({"type":"exclude_token","exclude_tokens":[97]})", "ab"));
  EXPECT_FALSE(takes(R"({"type":"exclude_token","exclude_tokens":[97]})", "a"));
  const std::string tag = R"({"begin":{"type":"token","token":"<|start|>"},
      "content":{"type":"any_tokens","max_tokens":2},"end":{"type":"token","token":"</think>"}})";
  EXPECT_TRUE(takes(tag, "<|start|>abab</think>"));
  EXPECT_FALSE(takes(tag, "<|start|>ababab</think>"));
  EXPECT_FALSE(takes(tag, "<|start|></think></think>"));
  const std::string triggered = R"({"type":"token_triggered_tags","trigger_tokens":["<|start|>"],
      "exclude_tokens":["!"],"tags":[)" +
                                tag + "]";
  EXPECT_TRUE(takes(triggered + "}", "z<|start|>a</think>y<|start|></think>"));
  EXPECT_FALSE(takes(triggered + "}", "x!"));
  EXPECT_FALSE(takes(triggered + R"(,"at_least_one":true})", "x"));
  EXPECT_FALSE(takes(triggered + R"(,"stop_after_first":true})", "<|start|></think>y"));
  const std::string dispatch = R"({"type":"token_dispatch","rules":[["<think>",)" + kDigit + "]]}";
  EXPECT_TRUE(takes(dispatch, "z<think>1y"));
  EXPECT_FALSE(takes(dispatch, "z<think>y"));
}

TEST(StructuralTag, IsRefusedByPointer) {
  const auto fault = [](const std::string& format) {
    return fault_of([&] { tag_format(format); });
  };
  EXPECT_EQ(fault(R"({"type":"mystery"})"), "unsupported /format/type");
  EXPECT_EQ(fault(R"({"type":"any_text","a/b":1})"), "unsupported /format/a~1b");
  EXPECT_EQ(fault(R"({"type":"json_schema","json_schema":{},"style":"yaml"})"),
            "unsupported /format/style");
  EXPECT_EQ(fault(R"({"type":"or","elements":[]})"), "syntax /format/elements");
  EXPECT_EQ(fault(R"({"type":"or","elements":[{"type":"regex","pattern":"("}]})"),
            "syntax /format/elements/0/pattern");
  EXPECT_EQ(fault(R"({"type":"triggered_tags","triggers":["<f=a"],)" + kTags + "}"),
            "syntax /format/tags/1/begin");
  EXPECT_EQ(fault(R"({"type":"any_text","max_chars":1.5})"), "syntax /format/max_chars");
  EXPECT_EQ(fault(R"({"type":"token","token":99999})"), "invalid_argument /format/token");
  EXPECT_EQ(fault(R"({"type":"sequence","elements":[
      {"type":"any_text","excludes":["ab"],"max_tokens":5},)" +
                  kDigit + "]}"),
            "unsupported");
}

TEST(StructuralTag, NestsAsDeepAsTheLimit) {
  const auto nested = [](int depth) {
    std::string format = kDigit;
    for (int i = 0; i < depth; ++i) format = R"({"begin":"a","end":"b","content":)" + format + "}";
    return tag_format(format);
  };
  EXPECT_TRUE(accepts(nested(200), std::string(200, 'a') + "1" + std::string(200, 'b')));
  EXPECT_EQ(fault_of([&] { nested(300); }), "limit_exceeded");
}

TEST(Request, ReadsOpenAi) {
  const Compiler& c = compiler();
  expect_language(c.request(R"({"type":"text"})"), {"", "any"}, {});
  expect_language(c.request(R"({"type":"json_object"})"), {R"({"a":1})"}, {"[]"});
  const std::string body = R"("name":"n","strict":true,"schema":{"type":"integer"})";
  expect_language(c.request(R"({"type":"json_schema","json_schema":{)" + body + "}}"), {"1"},
                  {"{}"});
  expect_language(c.request(R"({"type":"json_schema",)" + body + "}"), {"1"}, {"{}"});
  expect_language(c.request(R"({"type":"structural_tag","format":)" + kDigit + "}"), {"1"}, {"12"});
}

TEST(Request, ReadsVllm) {
  const Compiler& c = compiler();
  expect_language(c.request(R"({"json":"{\"type\":\"null\"}","regex":null,"json_object":false})"),
                  {"null"}, {"{}"});
  expect_language(c.request(R"({"json":{"properties":{"a":{}}},"disable_any_whitespace":true,
                                "disable_additional_properties":true})"),
                  {R"({"a": 1})"}, {R"({"a":1})", R"({"b": 1})"});
  expect_language(c.request(R"({"json_object":true})"), {"{}"}, {"1"});
  expect_language(c.request(R"({"regex":"a+"})"), {"aa"}, {""});
  expect_language(c.request(R"({"choice":["a.","b"]})"), {"a."}, {"ab"});
  expect_language(c.request(R"({"grammar":"root ::= \"g\""})"), {"g"}, {"l"});
  expect_language(c.request(R"({"grammar":"start: \"l\""})"), {"l"}, {"g"});
  expect_language(
      c.request(R"({"structural_tag":"{\"format\":{\"type\":\"regex\",\"pattern\":\"s\"}}"})"),
      {"s"}, {""});
}

TEST(Request, IsRefusedByPointer) {
  const auto fault = [](const char* text) { return fault_of([&] { compiler().request(text); }); };
  EXPECT_EQ(fault("[]"), "syntax ");
  EXPECT_EQ(fault("{}"), "syntax ");
  EXPECT_EQ(fault(R"({"type":"xml"})"), "unsupported /type");
  EXPECT_EQ(fault(R"({"type":"json_object","schemas":{}})"), "unsupported /schemas");
  EXPECT_EQ(fault(R"({"type":"json_object","schema":false})"), "unsatisfiable /schema");
  EXPECT_EQ(fault(R"({"json":{},"regex":"a"})"), "syntax /regex");
  EXPECT_EQ(fault(R"({"json":{},"whitespace_pattern":" "})"), "unsupported /whitespace_pattern");
  EXPECT_EQ(fault(R"({"json":"{\"minimum\":[]}"})"), "syntax /json/minimum");
  EXPECT_EQ(fault(R"({"choice":[]})"), "unsatisfiable /choice");
  EXPECT_EQ(fault(R"({"choice":["a",1]})"), "syntax /choice/1");
}

}  // namespace
}  // namespace guideway::test

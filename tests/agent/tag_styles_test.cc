#include "agent/harness.h"

namespace guideway::test {
namespace {

constexpr const char* kArguments = R"({"required":["s","n"],"properties":{
    "s":{"type":"string"},"n":{"type":["integer","null"]},
    "l":{"type":"array","items":{"type":"string"}}}})";

Constraint styled(const std::string& style, const std::string& schema = kArguments,
                  const std::string& more = "") {
  return compiler().structural_tag(R"({"format":{"style":")" + style + R"(","json_schema":)" +
                                   schema + more + "}}");
}

// How a style writes {"s": TEXT, "n": 7}, and the optional "l": ["x"].
struct StyleCase {
  std::string name;
  std::string before_text;
  std::string after_text;
  std::string list;
  std::string end = {};

  std::string with(const std::string& text, const std::string& more = "") const {
    return before_text + text + after_text + more + end;
  }
};

std::vector<StyleCase> style_cases() {
  const auto dsml = [](const std::string& name, const std::string& tag) {
    const std::string open = "<" + tag + " name=\"";
    const std::string close = "</" + tag + ">\n";
    return StyleCase{name, open + R"(s" string="true">)",
                     close + open + R"(n" string="false">7)" + close,
                     open + R"(l" string="false">["x"])" + close};
  };
  const std::string m3 = "]<]minimax[>[";
  const std::string k3 = "<|close|>argument<|sep|>";
  return {
      {"qwen_xml", "<parameter=s>\n", "\n</parameter>\n<parameter=n>\n7\n</parameter>",
       R"(<parameter=l>["x"]</parameter>)"},
      dsml("deepseek_xml", "｜DSML｜parameter"),
      dsml("deepseek_v4_1_xml", "｜DSML｜ parameter"),
      {"glm_xml", "<arg_key>s</arg_key><arg_value>",
       "</arg_value><arg_key>n</arg_key>\n<arg_value>7</arg_value>",
       R"(<arg_key>l</arg_key><arg_value>["x"]</arg_value>)"},
      {"minimax_xml", R"(<parameter name="s">)", R"(</parameter><parameter name="n">7</parameter>)",
       R"(<parameter name="l">["x"]</parameter>)"},
      {"minimax_m3_xml", m3 + "<s>", m3 + "</s>" + m3 + "<n>7" + m3 + "</n>",
       m3 + "<l>" + m3 + "<item>x" + m3 + "</item>" + m3 + "</l>"},
      {"kimi_k3_xml", R"(<|open|>argument key="s" type="string"<|sep|>)",
       k3 + R"(<|open|>argument key="n" type="number"<|sep|>7)" + k3,
       R"(<|open|>argument key="l" type="array"<|sep|>["x"])" + k3},
      {"cohere_xml", R"(<cofl:value name="s" type="raw">)",
       R"(</cofl:value><cofl:value name="n" type="json">7</cofl:value>)",
       R"(<cofl:value name="l" type="list"><cofl:value type="raw">x</cofl:value></cofl:value>)"},
      {"gemma", R"({s:<|"|>)", R"(<|"|>,n:7)", R"(,l:[<|"|>x<|"|>])", "}"},
  };
}

std::string with_first_replaced(std::string text, const std::string& old,
                                const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

TEST(TagStyle, EnforcesItsSchema) {
  for (const StyleCase& style : style_cases()) {
    SCOPED_TRACE(style.name);
    const std::string plain = style.with("a <b> \"é\"");
    expect_language(
        styled(style.name), {plain, style.with(""), style.with("two\nlines", style.list)},
        {"", with_first_replaced(plain, "7", "7.5"), with_first_replaced(plain, "7", "x"),
         style.with("a", style.list + style.list), plain + plain});
  }
}

TEST(TagStyle, KeepsExcludedTextsOutOfAllStrings) {
  for (const StyleCase& style : style_cases()) {
    SCOPED_TRACE(style.name);
    expect_language(styled(style.name, kArguments, R"(,"excludes":["no","x"])"),
                    {style.with("n o")}, {style.with("a nod"), style.with("a", style.list)});
  }
}

TEST(TagStyle, ExcludesKeysListedValuesAndEscapes) {
  const std::string excludes = R"(,"excludes":["no"])";
  expect_language(styled("json", "true", excludes), {R"({"n":["on"]})"},
                  {R"({"not":1})", R"([["no"]])", R"("n\u006f")"});
  expect_language(styled("json", R"({"enum":["yes","no"]})", excludes), {R"("yes")"}, {R"("no")"});
  expect_language(styled("json", R"({"type":"string","pattern":"^n.$"})", excludes), {R"("na")"},
                  {R"("no")", R"("a")"});
  EXPECT_EQ(fault_of([&] { styled("json", R"({"const":"no"})", excludes); }),
            "unsatisfiable /format/json_schema");
}

TEST(TagStyle, KeepsOutWhatEnginesWouldMisread) {
  const StyleCase qwen = style_cases().front();
  const std::string plain = qwen.with("a");
  expect_language(styled("qwen_xml"), {with_first_replaced(plain, "7", "null")},
                  {qwen.with("<parameter=l>"), qwen.with("</function>"),
                   qwen.with("a", R"(<parameter=l>["</parameter>"]</parameter>)"),
                   with_first_replaced(plain, "7", "None"), with_first_replaced(plain, "7", " 7")});
}

TEST(TagStyle, HasNoLineBreaksAroundTheStringsOfACompactTag) {
  const auto opened_by = [](const std::string& begin) {
    return compiler().structural_tag(R"({"format":{"begin":")" + begin + R"(","end":"</f>",
        "content":{"style":"qwen_xml","json_schema":{"properties":{"a":{"const":"x"}}}}}})");
  };
  const std::string bare = "<parameter=a>x</parameter></f>";
  const std::string broken = "<parameter=a>\nx\n</parameter></f>";
  expect_language(opened_by("<c><f>"), {"<c><f>" + bare}, {"<c><f>" + broken});
  expect_language(opened_by("<f>"), {"<f>" + bare, "<f>" + broken}, {});
}

TEST(TagStyle, WritesALoneStringUpToTheEndOfItsTag) {
  expect_language(compiler().structural_tag(R"({"format":{"begin":"[","end":"]]","content":
                      {"style":"qwen_xml","json_schema":{"type":"string","minLength":2}}}})"),
                  {"[ab]]", "[a]b]]", "[</function>]]"}, {"[a]]", "[a]]b]]"});
}

// Whether the text is an output, with the longest token each time.
bool takes_with_controls(const std::string& format, std::string_view text,
                         const std::string& setting = "true") {
  return accepts_tokens(compiler().structural_tag(R"({"control_tokens_in_text":)" + setting +
                                                  R"(,"format":)" + format + "}"),
                        encode(text));
}

std::string triggered_by(const std::string& trigger, const std::string& end = ";") {
  return R"({"triggers":[")" + trigger + R"("],"tags":[{"begin":")" + trigger +
         R"(","content":{"value":"1"},"end":")" + end + "\"}]}";
}

TEST(ControlTokensInText, AreThereOnlyOnRequest) {
  for (const char* format : {R"({"type":"any_text"})", R"({"type":"any_tokens"})"}) {
    EXPECT_TRUE(takes_with_controls(format, "a<|start|><|end|>b"));
    EXPECT_FALSE(takes_with_controls(format, "a<|start|>", "false"));
    EXPECT_FALSE(takes_with_controls(format, "<|end|>", R"({"except":["<|end|>"]})"));
    EXPECT_TRUE(takes_with_controls(format, "<|start|>", R"({"except":["<|end|>"]})"));
  }
  EXPECT_FALSE(
      takes_with_controls(R"({"begin":"(","content":{"type":"any_text"},"end":"]"})", "(<eos>]"));
  EXPECT_FALSE(takes_with_controls(R"({"type":"any_text","max_chars":99})", "<|end|>"));
  EXPECT_FALSE(takes_with_controls(R"({"json_schema":{}})", R"("<|end|>")"));
  EXPECT_EQ(fault_of([] { takes_with_controls(R"({"value":""})", "", "1"); }),
            "syntax /control_tokens_in_text");
}

TEST(ControlTokensInText, AreExcludedAsTheirNamesAre) {
  EXPECT_FALSE(takes_with_controls(R"({"type":"any_text","excludes":["<|end|>"]})", "<|end|>"));
  EXPECT_FALSE(takes_with_controls(R"({"type":"any_text","excludes":["end"]})", "<|end|>"));
  EXPECT_FALSE(takes_with_controls(R"({"type":"any_text","excludes":[">x"]})", "<|end|>x"));
  EXPECT_FALSE(
      takes_with_controls(R"({"type":"any_tokens","exclude_tokens":["<|end|>"]})", "<|end|>"));
}

TEST(ControlTokensInText, MayStartATriggerAndGoElsewhere) {
  const std::string format = triggered_by("<|start|>call<|message|>", "<|message|>");
  for (const char* text : {"<|start|>cat<|message|>x", "<|start|><|channel|>x",
                           "x<|start|>call<|message|>1<|message|><|end|>"}) {
    EXPECT_TRUE(takes_with_controls(format, text)) << text;
  }
  for (const char* text : {"<|start|>call<|message|>2", "<|start|><|start|>call<|message|>2",
                           "<|start|>c<|start|>call<|message|>2"}) {
    EXPECT_FALSE(takes_with_controls(format, text)) << text;
  }
}

TEST(ControlTokensInText, HideNoCall) {
  // A server may drop the control token, and join the text around it.
  EXPECT_FALSE(takes_with_controls(triggered_by("<f>"), "<<|end|>f>2"));
  EXPECT_FALSE(
      takes_with_controls(triggered_by("<|start|>f<|message|>"), "<|start|>g<|message|>2"));
}

}  // namespace
}  // namespace guideway::test

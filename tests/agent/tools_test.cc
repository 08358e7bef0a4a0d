#include <gmock/gmock.h>

#include "agent/harness.h"

namespace guideway::test {
namespace {

constexpr const char* kTools = R"([
  {"type": "function", "function": {"name": "get", "parameters": {"type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
    "required": ["city"], "additionalProperties": false}}},
  {"type": "function", "name": "get_time"},
  {"function": {"name": "set", "parameters": {"properties": {"on": {"type": "boolean"}},
    "additionalProperties": true}}}])";

std::string hermes_call(const std::string& name, const std::string& arguments) {
  return "<tool_call>\n{\"name\": \"" + name + "\", \"arguments\": " + arguments +
         "}\n</tool_call>";
}

Constraint hermes_with(ToolChoice choice, bool parallel = true) {
  ToolOptions options;
  options.tool_choice = choice;
  options.function = choice == ToolChoice::function ? "get" : "";
  options.parallel = parallel;
  return compiler().tools(kTools, ToolFormat::named("hermes"), options);
}

TEST(Tools, FollowToolChoice) {
  const std::string get = hermes_call("get", R"({"days": 2, "city": "Oslo"})");
  const std::string time = hermes_call("get_time", "{}");
  const std::string both = get + "\n" + time;
  expect_language(
      hermes_with(ToolChoice::automatic),
      {"", "a <tool", get, "x<" + both, "<think>a</think>\n\nSure.\n" + get, get + "more"},
      {get + "<tool_call>more", "<tool_call>", "a<think>", hermes_call("get_time", R"({"a": 1})"),
       hermes_call("set", "1"), "<think>" + get + "</think>"});
  expect_language(hermes_with(ToolChoice::automatic, false), {"a", "a" + get}, {both});
  expect_language(hermes_with(ToolChoice::required), {get, both, "<think></think>" + get},
                  {"", "a", "a" + get});
  expect_language(hermes_with(ToolChoice::none), {"", "a"}, {get, "a" + get});
  expect_language(hermes_with(ToolChoice::function), {get}, {"", time, get + "\n" + get});
}

struct FormatCase {
  const char* format;
  std::string before_name;
  std::string after_name;
  std::string after_arguments;
};

TEST(Tools, AreWrittenAndReadInEachFormat) {
  const std::string calls = "Hi<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>";
  const std::string preamble = "<|channel|>commentary<|message|>Hi<|end|><|start|>assistant";
  const std::vector<FormatCase> cases = {
      {"hermes", "Hi<tool_call>\n{\"name\": \"", "\", \"arguments\": ", "}\n</tool_call>"},
      {"llama3", "Hi<|python_tag|>{\"name\": \"", "\", \"parameters\": ", "}"},
      {"llama3", "Hi{\"name\":\"", "\",\"parameters\":", "}"},
      {"llama3", "Hi<function=", ">", "</function>"},
      {"mistral", "Hi[TOOL_CALLS] [{\"name\": \"",
       "\", \"arguments\": ", R"(, "id": "abc123XYZ"}])"},
      {"mistral_v11", "Hi[TOOL_CALLS]", "[ARGS]", ""},
      {"mistral_v11", "Hi[TOOL_CALLS]", "[CALL_ID]abc123XYZ[ARGS]", ""},
      {"deepseek_v3", calls + "function<｜tool▁sep｜>", "\n```json\n",
       "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>"},
      {"deepseek_v3_1", calls, "<｜tool▁sep｜>", "<｜tool▁call▁end｜><｜tool▁calls▁end｜>"},
      {"harmony", preamble + "<|channel|>commentary to=functions.", " <|constrain|>json<|message|>",
       "<|call|>"},
      {"harmony", preamble + " to=functions.", "<|channel|>commentary json<|message|>", "<|call|>"},
  };
  const std::string arguments = R"({"city": "}\"</tool_call>"})";
  for (const FormatCase& test : cases) {
    SCOPED_TRACE(test.before_name);
    const ToolFormat format = ToolFormat::named(test.format);
    const auto call = [&](const std::string& name, const std::string& object) {
      return test.before_name + name + test.after_name + object + test.after_arguments;
    };
    expect_language(compiler().tools(kTools, format),
                    {call("get", arguments), call("get_time", "{}")},
                    {call("put", arguments), call("ge", arguments), call("get", "{}")});
    const Reply reply =
        compiler().read_reply(encode(call("get", arguments) + "<eos>"), kTools, format);
    EXPECT_EQ(reply.content, "Hi");
    ASSERT_EQ(reply.calls.size(), 1);
    EXPECT_EQ(reply.calls[0].name, "get");
    EXPECT_EQ(reply.calls[0].arguments, arguments);
    EXPECT_EQ(reply.calls[0].id, call("", "").find("XYZ") != std::string::npos ? "abc123XYZ" : "");
    EXPECT_EQ(fault_of([&] { compiler().read_reply(call("put", "{}"), kTools, format); }),
              "syntax");
  }
}

TEST(Tools, FrameTextInHarmony) {
  const ToolFormat format = ToolFormat::named("harmony");
  const std::string thought = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant";
  const std::string answer = "<|channel|>final<|message|>Yes.";
  expect_language(
      compiler().tools(kTools, format),
      {thought + answer + "<|return|>", thought + thought + answer + "<|return|>"},
      {"Yes.", answer, answer + "<|channel|>commentary to=functions.put<|message|>{}<|return|>"});
  for (const char* end : {"<|return|>", ""}) {
    const Reply reply = compiler().read_reply(thought + answer + end, kTools, format);
    EXPECT_EQ(reply.reasoning, "Hm.");
    EXPECT_EQ(reply.content, "Yes.");
  }
}

TEST(Tools, ComeAfterThinkingThatHasStarted) {
  ToolOptions options;
  options.thinking = Thinking::started;
  options.max_thinking_tokens = 3;
  const ToolFormat format = ToolFormat::named("hermes");
  const std::string rest = "</think>\n" + hermes_call("get_time", "{}");
  expect_language(compiler().tools(kTools, format, options), {"Hm." + rest},
                  {"Hmm." + rest, "Hm."});
  EXPECT_EQ(compiler().read_reply("Hm." + rest, kTools, format, options).reasoning, "Hm.");
}

TEST(Tools, TakeAFormatOfTheUsersOwn) {
  const ToolFormat format = {.triggers = {"@@"},
                             .calls = {"@@${name}(${parameters})"},
                             .separator = " ",
                             .parameter = "<k>${key}</k><v>${value}</v>"};
  const std::string output = "a @@set(<k>on</k><v>true</v><k>x</k><v>[\"</v>\"]</v>) @@get_time()";
  expect_language(compiler().tools(kTools, format), {output, "a@"},
                  {"@@@get_time()", "@@set(<k>x</k><v></v><k>x</k><v></v>)"});
  const Reply reply = compiler().read_reply(output, kTools, format);
  ASSERT_EQ(reply.calls.size(), 2);
  EXPECT_EQ(reply.calls[0].arguments, R"({"on": true, "x": ["</v>"]})");
  EXPECT_EQ(reply.calls[1].arguments, "{}");

  for (const char* call : {"@@${name}", "@@${arguments}${name}", "@@${name}(${argumets})",
                           "#${name}(${arguments})", "@@${name}(${parameters})"}) {
    const ToolFormat bad = {.triggers = {"@@"}, .calls = {call}};
    EXPECT_EQ(fault_of([&] { compiler().tools(kTools, bad); }), "invalid_argument") << call;
  }
}

TEST(Tools, AreRefusedByPointer) {
  const auto fault = [](const std::string& second, const char* format = "hermes") {
    return fault_of(
        [&] { compiler().tools(R"([{"name":"a"},)" + second + "]", ToolFormat::named(format)); });
  };
  EXPECT_EQ(fault(R"({"name":"a","parameters":{}})"), "syntax /1/name");
  EXPECT_EQ(fault(R"({"function":{}})"), "syntax /1/function");
  EXPECT_EQ(fault(R"({"name":"b","strict":true,"parameters":{"type":"string"}})"),
            "unsatisfiable /1/parameters");
  EXPECT_EQ(
      fault(
          R"({"function":{"name":"b","strict":true,"parameters":{"properties":{"c":{"minimum":"a"}}}}})"),
      "syntax /1/function/parameters/properties/c/minimum");
  EXPECT_EQ(fault(R"({"name":"b \"c\""})"), "none");
  EXPECT_EQ(fault(R"({"name":"b[ARGS]","strict":true})", "mistral_v11"), "unsupported /1/name");
  EXPECT_EQ(fault(R"({"name":"b"})", "unheard-of"), "invalid_argument");

  ToolOptions options;
  options.tool_choice = ToolChoice::required;
  const ToolFormat hermes = ToolFormat::named("hermes");
  EXPECT_EQ(fault_of([&] { compiler().tools("[]", hermes, options); }), "invalid_argument");
  options.tool_choice = ToolChoice::function;
  options.function = "put";
  EXPECT_EQ(fault_of([&] { compiler().tools(kTools, hermes, options); }), "invalid_argument");
  const Constraint noted =
      compiler().tools(R"([{"name":"a","parameters":{"format":"x"}}])", hermes);
  ASSERT_EQ(noted.unenforced().size(), 1);
  EXPECT_EQ(noted.unenforced()[0].pointer, "/0/parameters/format");
}

TEST(Tools, StayCallableWithoutStrict) {
  const Constraint constraint = compiler().tools(R"([{"type":"web_search"},
      {"name":"a","parameters":{"type":"string"}},
      {"name":"b","parameters":{"properties":{"c":{"type":"integer","minimum":"a"}}}}])",
                                                 ToolFormat::named("hermes"));
  std::vector<std::string> pointers;
  for (const Unenforced& note : constraint.unenforced()) pointers.push_back(note.pointer);
  EXPECT_THAT(pointers,
              testing::ElementsAre("/0", "/1/parameters", "/2/parameters/properties/c/minimum"));
  expect_language(constraint, {hermes_call("a", R"({"x": 1})"), hermes_call("b", R"({"c": 1})")},
                  {hermes_call("a", "1"), hermes_call("b", R"({"c": "1"})")});
}

// A pattern makes the style narrow the whole schema to what it can write.
TEST(Tools, KeepObjectsClosedInEveryStyle) {
  const Constraint constraint = compiler().tools(R"([{"name":"f","parameters":{"properties":{
      "a":{"properties":{"x":{"pattern":"^1$"}}}, "b":{"properties":{"y":{"const":1}}}}}}])",
                                                 ToolFormat::named("gemma4"));
  expect_language(constraint, {"<|tool_call>call:f{a:{x:1},b:{y:1}}<tool_call|>"},
                  {"<|tool_call>call:f{a:{y:1}}<tool_call|>"});
}

class TaggedParameters : public testing::Test {
 protected:
  using Members = std::vector<std::pair<std::string, std::string>>;

  void use(const std::string& schema) {
    tools_ = R"([{"name":"f","strict":true,"parameters":)" + schema + "}]";
    constraint_ = compiler().tools(tools_, format_);
  }

  // The arguments as they are read back, or "refused".
  std::string read(const Members& members) const {
    std::string text = "<tool_call>\n<function=f>\n";
    for (const auto& [key, value] : members) {
      text += "<parameter=" + key + ">\n" + value + "\n</parameter>\n";
    }
    text += "</function>\n</tool_call>";
    if (!accepts(constraint_, text)) return "refused";
    return compiler().read_reply(text, tools_, format_).calls.at(0).arguments;
  }

 private:
  ToolFormat format_ = ToolFormat::named("qwen3_coder");
  std::string tools_;
  Constraint constraint_ = compiler().literal("");
};

TEST_F(TaggedParameters, ComeOnceEachInAnyOrder) {
  use(R"({"properties":{"a":{"type":"integer"},"ab":{"type":"string"}},"required":["a"],
          "additionalProperties":true})");
  EXPECT_EQ(read({{"ab", "say \"hi\"\n<b>"}, {"a", "1"}}), R"({"ab": "say \"hi\"\n<b>", "a": 1})");
  EXPECT_EQ(read({{"a", "1"}, {"c", "2"}, {"cd", "e"}}), R"({"a": 1, "c": 2, "cd": "e"})");
  EXPECT_EQ(read({{"a", "1"}, {"c", "\uFEFF2"}}), "{\"a\": 1, \"c\": \"\uFEFF2\"}");
  EXPECT_EQ(read({{"ab", "x"}}), "refused");
  EXPECT_EQ(read({{"a", "1"}, {"a", "1"}}), "refused");
  EXPECT_EQ(read({{"a", "1"}, {"c", "2"}, {"c", "3"}}), "refused");
  EXPECT_EQ(read({{"a", "x"}}), "refused");
  EXPECT_EQ(read({{"a", "1"}, {"ab", "x</parameter>y"}}), "refused");
}

TEST_F(TaggedParameters, FitTheirSchemas) {
  use(R"({"$defs":{"unit":{"enum":["C","1",2]}},"additionalProperties":false,"properties":{
    "u":{"$ref":"#/$defs/unit"}, "p":{"type":"string","pattern":"^[0-9]+$","maxLength":2},
    "n":{"type":["string","null"]}, "l":{"type":"array","items":{"type":"string"}},
    "m":{"anyOf":[{"type":"integer","minimum":10},{"type":"string","not":{"const":"no"}}]}}})");
  EXPECT_EQ(read({{"u", "1"}, {"p", "12"}, {"n", "null"}, {"m", "5"}}),
            R"({"u": "1", "p": "12", "n": null, "m": "5"})");
  EXPECT_EQ(read({{"u", "2"}, {"n", "\"x\""}, {"m", "50"}, {"l", R"(["a"])"}}),
            R"({"u": 2, "n": "\"x\"", "m": 50, "l": ["a"]})");
  for (const auto& member :
       Members{{"u", "\"C\""}, {"p", "123"}, {"p", "a"}, {"l", "[1]"}, {"m", "no"}, {"z", "1"}}) {
    EXPECT_EQ(read({member}), "refused") << member.first << " " << member.second;
  }
}

TEST_F(TaggedParameters, FollowRulesThatJoinKeys) {
  use(R"({"oneOf":[{"properties":{"k":{"const":"a"},"v":{"type":"string"}},"required":["k"]},
                   {"properties":{"k":{"const":"b"},"v":{"type":"integer"}},"required":["k"]}],
          "maxProperties":2})");
  EXPECT_EQ(read({{"v", "1"}, {"k", "a"}}), R"({"v": "1", "k": "a"})");
  EXPECT_EQ(read({{"v", "1"}, {"k", "b"}}), R"({"v": 1, "k": "b"})");
  EXPECT_EQ(read({{"v", "x"}, {"k", "b"}}), "refused");
  EXPECT_EQ(read({{"v", "1"}, {"w", "1"}, {"k", "b"}}), "refused");
}

TEST_F(TaggedParameters, AreRefusedIfTheyCannotBeWritten) {
  const auto fault = [&](const std::string& properties) {
    return fault_of([&] { use(R"({"properties":)" + properties + "}"); });
  };
  const std::string place = "unsupported /0/parameters/properties/a";
  EXPECT_TRUE(fault(R"({"a":{"enum":["x","</parameter>"]}})").starts_with(place));
  EXPECT_TRUE(fault(R"({"a":{"type":"string","pattern":"</parameter>"}})").starts_with(place));
  EXPECT_TRUE(fault(R"({"a>":{"minLength":1}})").starts_with(place + ">"));
}

}  // namespace
}  // namespace guideway::test

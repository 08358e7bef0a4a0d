#include "frontend/agent/known_formats.h"

#include <algorithm>
#include <string>
#include <vector>

#include "guideway/agents.h"
#include "guideway/error.h"
#include "support/text.h"

namespace guideway {
namespace {

using Text = std::string;

Text one_of(std::initializer_list<Text> options) {
  Text group;
  for (const Text& option : options) group += (group.empty() ? "${(}" : "${|}") + option;
  return group + "${)}";
}

Text maybe(const Text& text) { return one_of({text, ""}); }

// A member of a JSON object, up to its value.
Text key(const Text& name) { return '"' + name + "\":${space}"; }

constexpr const char* kThink = "<think>${text}</think>${space}";

Text name_and_arguments() {
  return "{${space}" + key("name") + "${json_name},${space}" + key("arguments") + "${arguments}";
}

ToolFormat hermes() {
  return {.triggers = {"<tool_call>"},
          .begin = "${newline}",
          .calls = {"<tool_call>${space}" + name_and_arguments() + "${space}}${space}</tool_call>"},
          .separator = "${space}",
          .end = "${space}",
          .reasoning = kThink,
          .text_after_calls = true};
}

ToolFormat qwen3_coder() {
  const std::vector<Text> constant = {"${newline}${json}${newline}",
                                      "${newline}${python}${newline}"};
  return {.triggers = {"<tool_call>", "<function="},
          .calls = {maybe("<tool_call>${newline}") +
                    "<function=${name}>${newline}${parameters}</function>${newline}</tool_call>"},
          .separator = "${space}",
          .end = "${space}",
          .parameter = "<parameter=${key}>${value}</parameter>${newline}",
          .reasoning = kThink,
          .values = {{"string", {"${newline}${text}${newline}"}},
                     {"boolean", constant},
                     {"null", constant},
                     {"other", {constant.front()}}}};
}

ToolFormat mimo() {
  ToolFormat format = qwen3_coder();
  format.values = {{"boolean", {"${json}", "${python}"}}, {"null", {"${json}", "${python}"}}};
  return format;
}

// A call that does not open the turn is known for one only by its second key.
ToolFormat llama3() {
  const Text type = maybe(key("type") + "\"function\",${space}");
  const Text second = one_of({"\"parameters\"", "\"arguments\""});
  const Text name = "{${space}" + type + key("name") + "${json_name}${space},${space}" + second;
  return {.triggers = {"<|python_tag|>", "<function=", name,
                       "${start}{${space}" + type + one_of({"\"name\"", second}) + "${space}:"},
          .begin = "${space}",
          .calls = {maybe("<|python_tag|>${space}") + name + ":${space}${arguments}${space}}",
                    maybe("<|python_tag|>") + "<function=${name}>${arguments}</function>"},
          .separator = maybe(";") + "${space}",
          .end = "${space}",
          .stops = {"<|eom_id|>", "<|eot_id|>"},
          .token_ids = {{"<|eom_id|>", 128008}, {"<|python_tag|>", 128010}}};
}

ToolFormat pythonic() {
  const std::vector<Text> constant = {"${python}", "${json}"};
  const auto member = [](const Text& quote) {
    return quote + "${key}" + quote + "${space}:${space}${value}";
  };
  return {.triggers = {"<|python_start|>", "<|python_tag|>", "[${space}${name}(",
                       "${start}[${space}${word}("},
          .begin = "${space}" + one_of({"<|python_start|>", "<|python_tag|>", ""}) + "[${space}",
          .calls = {"${name}(${space}${parameters}${space})"},
          .separator = ",${space}",
          .end = "${space}]" + maybe("<|python_end|>") + "${space}",
          .parameter = "${key}=${value}",
          .reasoning = kThink,
          .stops = {"<|eom_id|>", "<|eot_id|>", "<|eom|>", "<|eot|>"},
          .token_ids = {{"<|eom_id|>", 128008}, {"<|python_tag|>", 128010}},
          .values = {{"string", {"${python}"}},
                     {"number", {"${python}"}},
                     {"other", constant},
                     {"array", {"[${space}${items}${space}]"}},
                     {"set", {"${json}"}},
                     {"object", {"{${space}${parameters}${space}}"}},
                     {"member", {member("\""), member("'")}},
                     {"separator", {"${space},${space}"}}}};
}

ToolFormat lfm2() {
  ToolFormat format = pythonic();
  format.triggers = {"<|tool_call_start|>"};
  format.begin = "<|tool_call_start|>[";
  format.end = "]<|tool_call_end|>${space}";
  format.stops = {};
  format.token_ids = {};
  format.text_after_calls = true;
  return format;
}

ToolFormat mistral() {
  return {.triggers = {"[TOOL_CALLS]"},
          .begin = "[TOOL_CALLS]${space}[",
          .calls = {name_and_arguments() + maybe(",${space}" + key("id") + "\"${id}\"") + "}"},
          .separator = ",${space}",
          .end = "]${space}"};
}

ToolFormat mistral_v11() {
  return {.triggers = {"[TOOL_CALLS]"},
          .calls = {"[TOOL_CALLS]${name}" + maybe("[CALL_ID]${id}") + "[ARGS]${arguments}"},
          .end = "${space}",
          .reasoning = "[THINK]${text}[/THINK]${space}"};
}

ToolFormat deepseek(const Text& call) {
  return {.triggers = {"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>"},
          .begin = "<｜tool▁calls▁begin｜>",
          .calls = {"<｜tool▁call▁begin｜>" + call + "<｜tool▁call▁end｜>"},
          .separator = "${newline}",
          .end = "<｜tool▁calls▁end｜>${space}",
          .reasoning = kThink};
}

// `tag` is how its tags' names start, and `block` is the rest of the outermost one's.
ToolFormat dsml(const Text& tag, const Text& block) {
  return {.triggers = {"<" + tag + block + ">", "<" + tag + "invoke"},
          .begin = "${space}<" + tag + block + ">${newline}",
          .calls = {"<" + tag + "invoke name=\"${name}\">${space}${parameters}</" + tag +
                    "invoke>${newline}"},
          .end = "</" + tag + block + ">${space}",
          .parameter = "<" + tag + "parameter name=\"${key}\" string=\"${value}</" + tag +
                       "parameter>${newline}",
          .reasoning = kThink,
          .values = {{"string", {"true\">${text}"}}, {"other", {"false\">${json}"}}}};
}

ToolFormat harmony() {
  const Text channel = "<|channel|>" + one_of({"commentary", "analysis"});
  const Text type =
      maybe(one_of({" <|constrain|>", "<|constrain|>", " "}) + one_of({"json", "code"}));
  return {.triggers = {"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|call|>"},
          .calls = {channel + " to=${name}" + type + "<|message|>${arguments}",
                    " to=${name}" + channel + type + "<|message|>${arguments}"},
          .end = "<|call|>",
          .parallel = false,
          .answer = "<|channel|>final" + type + "<|message|>${text}<|return|>",
          .preamble = "<|channel|>commentary<|message|>${text}<|end|><|start|>assistant",
          .reasoning = "<|channel|>analysis<|message|>${text}<|end|><|start|>assistant",
          .function_prefix = "functions.",
          .repeats_reasoning = true};
}

ToolFormat glm() {
  return {
      .triggers = {"<tool_call>", "<arg_key>", "<arg_value>"},
      .begin = "${newline}",
      .calls = {"<tool_call>${name}${newline}${parameters}${newline}</tool_call>"},
      .separator = "${newline}",
      .end = "${space}",
      .parameter = "<arg_key>${key}</arg_key>${newline}<arg_value>${value}</arg_value>${newline}",
      .reasoning = Text("${newline}") + kThink,
      .stops = {"<|observation|>"}};
}

ToolFormat minimax_m2() {
  return {.triggers = {"<minimax:tool_call>", "<invoke name="},
          .begin = "${newline}<minimax:tool_call>${newline}",
          .calls = {"<invoke name=\"${name}\">${newline}${parameters}</invoke>${newline}"},
          .end = "</minimax:tool_call>${space}",
          .parameter = "<parameter name=\"${key}\">${value}</parameter>${newline}",
          .reasoning = kThink};
}

ToolFormat minimax_m3() {
  const Text open = "]<]minimax[>[<";
  const auto element = [&](const Text& name) {
    return open + name + ">${value}" + open + "/" + name + ">";
  };
  return {.triggers = {open},
          .begin = open + "tool_call>${newline}",
          .calls = {open + "invoke name=\"${name}\">${parameters}" + open + "/invoke>${newline}"},
          .end = open + "/tool_call>${space}",
          .parameter = element("${key}"),
          .reasoning = "<mm:think>${text}</mm:think>${space}",
          .values = {
              {"array", {"${items}"}}, {"object", {"${parameters}"}}, {"item", {element("item")}}}};
}

ToolFormat kimi_k2() {
  return {.triggers = {"<|tool_calls_section_begin|>", "<|tool_call_begin|>"},
          .begin = "<|tool_calls_section_begin|>${space}",
          .calls = {"<|tool_call_begin|>${space}" + maybe("functions.") +
                    "${name}:${index}${space}<|tool_call_argument_begin|>${space}${arguments}${"
                    "space}<|tool_call_end|>${space}"},
          .end = "<|tool_calls_section_end|>${space}",
          .reasoning = kThink};
}

// With thinking off, the prompt has opened the response.
ToolFormat kimi_k3() {
  const auto open = [](const Text& tag) { return "<|open|>" + tag + "<|sep|>"; };
  const auto close = [](const Text& tag) { return "<|close|>" + tag + "<|sep|>"; };
  const auto typed = [](const Text& type) { return std::vector{type + "\"<|sep|>${json}"}; };
  const Text response = maybe(open("response"));
  return {
      .triggers = {"<|open|>", "<|close|>"},
      .begin = maybe(response + close("response")) + open("tools"),
      .calls = {open("call tool=\"${name}\" index=\"${index}\"") + "${parameters}" + close("call")},
      .end = close("tools") + close("message"),
      .parameter = "<|open|>argument key=\"${key}\" type=\"${value}" + close("argument"),
      .answer = response + "${text}" + close("response") + close("message"),
      .preamble = response + "${text}" + close("response"),
      .reasoning = open("think") + "${text}" + close("think"),
      .values = {{"string", {"string\"<|sep|>${text}"}},
                 {"number", typed("number")},
                 {"boolean", typed("boolean")},
                 {"null", typed("null")},
                 {"array", typed("array")},
                 {"object", typed("object")},
                 {"escaped", {"&\""}}}};
}

ToolFormat gemma4() {
  return {.triggers = {"<|tool_call>", "<|channel>"},
          .calls = {"<|tool_call>call:${name}{${space}${parameters}${space}}<tool_call|>"},
          .parameter = "${key}:${space}${value}",
          .reasoning = "<|channel>thought\n${text}<channel|>",
          .stops = {"<|tool_response>"},
          .values = {{"string", {"<|\"|>${text}<|\"|>"}},
                     {"null", {"${json}", "${python}"}},
                     {"array", {"[${space}${items}${space}]"}},
                     {"object", {"{${space}${parameters}${space}}"}},
                     {"separator", {"${space},${space}"}}},
          .text_after_calls = true};
}

ToolFormat command_a() {
  const Text opening = one_of({"<|START_RESPONSE|>", "<|START_TEXT|>"});
  return {.triggers = {"<|START_ACTION|>", "<|END_RESPONSE|>", "<|END_TEXT|>"},
          .begin = "<|START_ACTION|>[${space}",
          .calls = {"{" + key("tool_call_id") + "\"${index}\",${space}" + key("tool_name") +
                    "${json_name},${space}" + key("parameters") + "${arguments}}"},
          .separator = ",${space}",
          .end = "${space}]<|END_ACTION|>",
          .answer = opening + "${text}" + one_of({"<|END_RESPONSE|>", "<|END_TEXT|>"}),
          .preamble = opening + "${text}" + one_of({"<|END_RESPONSE|>", "<|END_TEXT|>"}),
          .reasoning = "<|START_THINKING|>${text}<|END_THINKING|>"};
}

ToolFormat cohere() {
  const auto value = [](const Text& name) {
    return "<cofl:value" + name + " type=\"${value}</cofl:value>${space}";
  };
  return {.triggers = {"<cofl:tool_call"},
          .begin = "<cofl:tool_calls>${space}",
          .calls = {"<cofl:tool_call id=\"${index}\" "
                    "name=\"${name}\">${space}${parameters}</cofl:tool_call>${space}"},
          .end = "</cofl:tool_calls>${space}",
          .parameter = value(" name=\"${key}\""),
          .reasoning = "<|START_THINKING|>${text}<|END_THINKING|>",
          .values = {{"string", {"raw\">${text}"}},
                     {"other", {"json\">${json}"}},
                     {"array", {"list\">${space}${items}"}},
                     {"set", {"json\">${json}"}},
                     {"object", {"dict\">${space}${parameters}"}},
                     {"item", {value("")}},
                     {"escaped", {"&\"<>"}}}};
}

struct KnownFormat {
  Text name;
  ToolFormat format;
  std::vector<Text> other_names = {};  // Those of XGrammar, vLLM and SGLang, without punctuation.
};

const std::vector<KnownFormat>& known_formats() {
  static const std::vector<KnownFormat> formats = {
      {"hermes", hermes(), {"qwen", "qwen25", "qwen3", "exaone"}},
      {"qwen3_coder", qwen3_coder(), {"qwen3xml", "qwen35", "step3p5"}},
      {"mimo", mimo()},
      {"llama3", llama3(), {"llama", "llama3json", "llama4json"}},
      {"pythonic", pythonic(), {"llama4pythonic"}},
      {"lfm2", lfm2()},
      {"mistral", mistral()},
      {"mistral_v11", mistral_v11()},
      {"deepseek_v3",
       deepseek("function<｜tool▁sep｜>${name}\n```json\n${arguments}\n```"),
       {"deepseekr1"}},
      {"deepseek_v3_1", deepseek("${name}<｜tool▁sep｜>${arguments}")},
      {"deepseek_v3_2", dsml("｜DSML｜", "function_calls")},
      {"deepseek_v4", dsml("｜DSML｜", "tool_calls")},
      {"deepseek_v4_1", dsml("｜DSML｜ ", "calls")},
      {"harmony", harmony(), {"openai", "gptoss"}},
      {"glm", glm(), {"glm45", "glm47", "ling3"}},
      {"minimax_m2", minimax_m2(), {"minimax"}},
      {"minimax_m3", minimax_m3()},
      {"kimi_k2", kimi_k2(), {"kimi"}},
      {"kimi_k3", kimi_k3()},
      {"gemma4", gemma4()},
      {"command_a", command_a(), {"coherecommand3", "coherecommand4"}},
      {"cohere", cohere()},
  };
  return formats;
}

Text without_punctuation(std::string_view name) {
  Text letters(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == '.'; });
  return letters;
}

}  // namespace

std::size_t agent::known_format_index(std::string_view name) {
  const Text letters = without_punctuation(name);
  Text listed;
  for (const KnownFormat& known : known_formats()) {
    if (without_punctuation(known.name) == letters ||
        std::ranges::count(known.other_names, letters) != 0)
      return static_cast<std::size_t>(&known - known_formats().data());
    listed += (listed.empty() ? "" : ", ") + known.name;
  }
  throw Error(ErrorCode::invalid_argument,
              "there is no tool format " + quote(name) + "; the formats are " + listed);
}

ToolFormat ToolFormat::named(std::string_view name) {
  return known_formats()[agent::known_format_index(name)].format;
}

std::vector<std::string> ToolFormat::names() {
  std::vector<std::string> result;
  for (const KnownFormat& known : known_formats()) result.push_back(known.name);
  return result;
}

}  // namespace guideway

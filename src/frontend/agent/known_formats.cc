#include <string>
#include <utility>
#include <vector>

#include "frontend/agent/sources.h"
#include "guideway/agents.h"
#include "guideway/error.h"
#include "support/text.h"

namespace guideway {
namespace {

constexpr const char* kThink = "<think>${text}</think>${space}";

ToolFormat hermes_format() {
  return {
      .triggers = {"<tool_call>"},
      .calls = {"<tool_call>\n{\"name\":${space}${json_name},${space}\"arguments\":${space}"
                "${arguments}}\n</tool_call>"},
      .separator = "\n",
      .reasoning = kThink,
  };
}

ToolFormat qwen3_coder_format() {
  return {
      .triggers = {"<tool_call>", "<function="},
      .calls = {"<tool_call>\n<function=${name}>\n${parameters}</function>\n</tool_call>"},
      .separator = "\n",
      .parameter = std::string(agent::kQwenParameter),
      .reasoning = kThink,
  };
}

ToolFormat llama3_format() {
  const std::string call =
      "{\"name\":${space}${json_name},${space}\"parameters\":${space}"
      "${arguments}}";
  return {
      .triggers = {"<|python_tag|>", "{\"name\":", "<function="},
      .calls = {call, "<|python_tag|>" + call, "<function=${name}>${arguments}</function>",
                "<|python_tag|><function=${name}>${arguments}</function>"},
      .separator = ";${space}",
      .stops = {"<|eom_id|>", "<|eot_id|>"},
      .token_ids = {{"<|eom_id|>", 128008}, {"<|python_tag|>", 128010}},
  };
}

ToolFormat mistral_format() {
  const std::string call =
      "{\"name\":${space}${json_name},${space}\"arguments\":${space}"
      "${arguments}";
  return {
      .triggers = {"[TOOL_CALLS]"},
      .begin = "[TOOL_CALLS]${space}[",
      .calls = {call + "}", call + ",${space}\"id\":${space}\"${id}\"}"},
      .separator = ",${space}",
      .end = "]",
  };
}

ToolFormat mistral_v11_format() {
  return {
      .triggers = {"[TOOL_CALLS]"},
      .calls = {"[TOOL_CALLS]${name}[ARGS]${arguments}",
                "[TOOL_CALLS]${name}[CALL_ID]${id}[ARGS]${arguments}"},
      .reasoning = "[THINK]${text}[/THINK]${space}",
  };
}

ToolFormat deepseek_format(const std::string& call, std::string separator) {
  return {
      .triggers = {"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>"},
      .begin = "<｜tool▁calls▁begin｜>",
      .calls = {"<｜tool▁call▁begin｜>" + call + "<｜tool▁call▁end｜>"},
      .separator = std::move(separator),
      .end = "<｜tool▁calls▁end｜>",
      .reasoning = kThink,
  };
}

ToolFormat harmony_format() {
  ToolFormat format = {
      .triggers = {"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|call|>"},
      .end = "<|call|>",
      .parallel = false,
      .answer = "<|channel|>final<|message|>${text}<|return|>",
      .preamble = "<|channel|>commentary<|message|>${text}<|end|><|start|>assistant",
      .reasoning = "<|channel|>analysis<|message|>${text}<|end|><|start|>assistant",
  };
  for (const std::string header : {"<|channel|>commentary to=functions.${name}",
                                   " to=functions.${name}<|channel|>commentary"}) {
    for (const char* type : {" <|constrain|>json", "<|constrain|>json", " json", ""}) {
      format.calls.push_back(header + type + "<|message|>${arguments}");
    }
  }
  return format;
}

const std::vector<std::pair<std::string, ToolFormat>>& known_formats() {
  static const std::vector<std::pair<std::string, ToolFormat>> formats = {
      {"hermes", hermes_format()},
      {"qwen3_coder", qwen3_coder_format()},
      {"llama3", llama3_format()},
      {"mistral", mistral_format()},
      {"mistral_v11", mistral_v11_format()},
      {"deepseek_v3",
       deepseek_format("function<｜tool▁sep｜>${name}\n```json\n${arguments}\n```", "\n")},
      {"deepseek_v3_1", deepseek_format("${name}<｜tool▁sep｜>${arguments}", "")},
      {"harmony", harmony_format()},
  };
  return formats;
}

}  // namespace

ToolFormat ToolFormat::named(std::string_view name) {
  std::string listed;
  for (const auto& [known, format] : known_formats()) {
    if (known == name) return format;
    listed += (listed.empty() ? "" : ", ") + known;
  }
  throw Error(ErrorCode::invalid_argument,
              "there is no tool format " + quote(name) + "; the formats are " + listed);
}

std::vector<std::string> ToolFormat::names() {
  std::vector<std::string> result;
  for (const auto& known : known_formats()) result.push_back(known.first);
  return result;
}

}  // namespace guideway

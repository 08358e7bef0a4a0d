#include "frontend/agent/tag_styles.h"

#include <algorithm>
#include <utility>

#include "guideway/agents.h"

namespace guideway::agent {
namespace {

struct KnownStyle {
  std::string_view name;
  std::string_view format;
  std::vector<std::string> reserved = {};
  style::ValueTemplates compact = {};  // In a compact tag, these take the place of its own.
  bool pads_values = true;             // White space may surround what is no string and not null.
  bool has_brackets = false;
};

const std::vector<KnownStyle>& known_styles() {
  static const std::vector<KnownStyle> styles = {
      {.name = "qwen_xml",
       .format = "qwen3_coder",
       .reserved = {"<parameter=", "</parameter>", "<function=", "</function>", "</tool_call>"},
       .compact = {{"string", {"${text}"}}, {"null", {"${json}"}}},
       .pads_values = false},
      {.name = "deepseek_xml", .format = "deepseek_v3_2", .reserved = {"<｜DSML｜", "</｜DSML｜"}},
      {.name = "deepseek_v4_1_xml",
       .format = "deepseek_v4_1",
       .reserved = {"<｜DSML｜", "</｜DSML｜"}},
      {.name = "glm_xml", .format = "glm", .reserved = {"</arg_value>", "</tool_call>"}},
      {.name = "minimax_xml",
       .format = "minimax_m2",
       .reserved = {"<parameter name=", "</parameter>", "</invoke>", "</minimax:tool_call>",
                    "</ernie:tool_call>"},
       .pads_values = false},
      {.name = "minimax_m3_xml",
       .format = "minimax_m3",
       .reserved = {"]<]minimax[>["},
       .pads_values = false},
      {.name = "kimi_k3_xml", .format = "kimi_k3"},
      {.name = "cohere_xml", .format = "cohere"},
      {.name = "gemma", .format = "gemma4", .pads_values = false, .has_brackets = true},
  };
  return styles;
}

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
}

void allow_space_after(std::string& element) {
  replace_all(element, "${newline}", "${space}");
  if (!element.ends_with("${space}")) element += "${space}";
}

void allow_space_around(std::string& value) {
  replace_all(value, "${newline}", "");
  for (const std::string body : {"${json}", "${python}"})
    replace_all(value, body, "${space}" + body + "${space}");
}

}  // namespace

std::optional<TagStyle> tag_style(std::string_view name, bool is_compact) {
  const auto known = std::ranges::find(known_styles(), name, &KnownStyle::name);
  if (known == known_styles().end()) return std::nullopt;
  ToolFormat format = ToolFormat::named(known->format);
  style::ValueTemplates& values = format.values;
  values.try_emplace("other", std::vector<std::string>{"${json}"});
  // Engines' parsers read null only in its first spelling.
  values.try_emplace("null", values["other"]).first->second.resize(1);
  if (is_compact) {
    for (const auto& [type, templates] : known->compact) values[type] = templates;
  }
  if (!known->has_brackets) allow_space_after(format.parameter);
  for (auto& [type, templates] : values) {
    if (type == "item") {
      std::ranges::for_each(templates, allow_space_after);
    } else if (known->pads_values && type != "string" && type != "null") {
      std::ranges::for_each(templates, allow_space_around);
    }
  }
  return TagStyle{std::move(format.parameter), std::move(values), known->reserved,
                  known->has_brackets};
}

}  // namespace guideway::agent

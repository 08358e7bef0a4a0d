#include "frontend/agent/tag_styles.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "guideway/agents.h"

namespace guideway::agent {
namespace {

using StyleRow = std::pair<std::string_view, std::string_view>;

constexpr StyleRow kFormatsOfStyles[] = {{"qwen_xml", "qwen3_coder"},
                                         {"deepseek_xml", "deepseek_v3_2"},
                                         {"deepseek_v4_1_xml", "deepseek_v4_1"},
                                         {"glm_xml", "glm"},
                                         {"minimax_xml", "minimax_m2"},
                                         {"minimax_m3_xml", "minimax_m3"},
                                         {"kimi_k3_xml", "kimi_k3"},
                                         {"gemma", "gemma4"},
                                         {"cohere_xml", "cohere"}};

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
}

}  // namespace

std::optional<TagStyle> tag_style(std::string_view name, bool is_compact) {
  const auto* known = std::ranges::find(kFormatsOfStyles, name, &StyleRow::first);
  if (known == std::end(kFormatsOfStyles)) return std::nullopt;
  const ToolFormat format = ToolFormat::named(known->second);
  TagStyle style{format.parameter, format.values, name == "gemma"};
  style::ValueTemplates& values = style.values;
  values.try_emplace("other", std::vector<std::string>{"${json}"});
  // Engines' parsers read null only in that spelling, and with no white space around it.
  values["null"] = {values.try_emplace("null", values["other"]).first->second.front()};
  if (is_compact && name == "qwen_xml") {
    values["string"] = {"${text}"};
    values["null"] = {"${json}"};
  }
  if (style.has_brackets) return style;
  replace_all(style.parameter, "${newline}", "${space}");
  if (!style.parameter.ends_with("${space}")) style.parameter += "${space}";
  if (name == "minimax_m3_xml") {
    values["item"].front() += "${space}";
    return style;
  }
  for (auto& [type, templates] : values) {
    if (type == "string" || type == "null") continue;
    for (std::string& text : templates) {
      replace_all(text, "${newline}", "");
      for (const std::string body : {"${json}", "${python}"})
        replace_all(text, body, "${space}" + body + "${space}");
    }
  }
  return style;
}

}  // namespace guideway::agent

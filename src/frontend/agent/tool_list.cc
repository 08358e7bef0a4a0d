#include "frontend/agent/tool_list.h"

#include <algorithm>
#include <map>
#include <utility>

#include "frontend/lark/lark.h"
#include "frontend/regex/regex.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {
namespace {

bool is_same_tool(const Tool& a, const Tool& b) {
  return json::are_alike(a.parameters.value(), b.parameters.value()) && a.frontend == b.frontend &&
         (!a.grammar || json::are_alike(a.grammar->value(), b.grammar->value()));
}

class ListReader {
 public:
  explicit ListReader(const Format& format) : format_(format) {
    for (const Trigger& trigger : format.triggers) {
      if (trigger.is_fixed()) markers_.push_back(fixed_prefix(trigger.segments()));
    }
    for (const style::Template& call : format.calls) {
      if (call.placeholder(0) != style::Placeholder::name) continue;
      has_bare_names_ = true;
      for (const std::string& opening : openings(call.between(1))) {
        // A colon may be in a name too, and the longest match then tells where the name ends.
        if (opening.size() > 1) markers_.push_back(format.markers.first_marker(opening));
      }
    }
  }

  ToolList read(const Field& root) {
    const Field list = root.is(json::Kind::object) && root.find("tools") ? root.at("tools") : root;
    for (const Field& entry : list.items()) read_entry(entry, "");
    add_short_names();
    return std::move(list_);
  }

 private:
  void read_entry(const Field& entry, std::string_view space) {
    const std::optional<Field> given = entry.find("type");
    const std::string type = given ? given->text() : "function";
    if (type == "namespace") {
      if (!space.empty()) entry.fail(ErrorCode::unsupported, "a namespace cannot hold another");
      for (const Field& member : entry.at("tools").items())
        read_entry(member, name_of(entry).value().text());
      return;
    }
    if (const std::optional<Field> functions =
            entry.find_any({"functionDeclarations", "function_declarations"})) {
      for (const Field& function : functions->items()) read_entry(function, space);
      return;
    }
    const bool is_built_in = type != "function" && type != "custom";
    const Field body = is_built_in ? entry : entry.find(type).value_or(entry);
    if (is_built_in && !body.find("name")) {
      return note(entry,
                  "the built-in tool " + quote(type) + " has no name, so it is never called");
    }
    const std::optional<Field> schema =
        body.find_any({"parameters", "input_schema", "inputSchema", "parametersJsonSchema"});
    if (!schema && is_built_in)
      note(entry, "the built-in tool " + quote(type) + " has no schema, so its arguments are free");
    const bool takes_text = !schema && type == "custom";
    Tool tool{name_of(body), schema ? *schema : stock_schema(is_built_in, takes_text),
              body.flag("strict", entry.flag("strict")), is_built_in, space};
    if (takes_text) read_grammar(body, tool);
    add(std::move(tool));
  }

  static Field name_of(const Field& entry) {
    Field name = entry.at("name");
    name.nonempty_text();
    return name;
  }

  Field stock_schema(bool is_free, bool takes_text) {
    constexpr const char* kSchemas = R"([{}, {"additionalProperties": false},
        {"properties": {"input": {"type": "string"}}, "required": ["input"],
         "additionalProperties": false}])";
    static_assert(kInputKey == "input");
    if (stock_.empty()) stock_ = Field::parse(kSchemas, {}).items();
    return stock_[is_free ? 0 : takes_text ? 2 : 1];
  }

  void read_grammar(const Field& body, Tool& tool) {
    const std::optional<Field> format = body.find("format");
    if (!format || format->at("type").text() == "text") return;
    // Chat Completions wraps what Responses writes in place.
    const Field grammar = format->find("grammar").value_or(*format);
    const std::optional<Field> syntax = grammar.find("syntax");
    if (!syntax || (syntax->text() != "lark" && syntax->text() != "regex")) {
      return note(*format, "the format is no Lark grammar and no regex, so the input is free");
    }
    tool.grammar = grammar.at("definition");
    tool.frontend = syntax->text() == "lark" ? lark::compile : regex::compile;
  }

  void add(Tool tool) {
    const std::string name = tool.name.text();
    const std::string& prefix = format_.data.function_prefix;
    const std::string space(tool.space);
    const std::string written = !space.empty()     ? space + '.' + name
                                : tool.is_built_in ? name
                                                   : prefix + name;
    if (!can_write(written)) {
      const std::string fault = "the name " + quote(name) +
                                " has a line break or a marker, which this format cannot write";
      if (tool.is_strict) tool.name.fail(ErrorCode::unsupported, fault);
      return note(tool.name, fault);
    }
    const auto [entry, is_new] = list_.names.try_emplace(written, list_.tools.size());
    if (is_new) return list_.tools.push_back(std::move(tool));
    Tool& earlier = list_.tools[entry->second];
    if (!is_same_tool(earlier, tool))
      tool.name.fail(ErrorCode::syntax, "two tools are named " + quote(name));
    earlier.is_strict |= tool.is_strict;
  }

  // "space__name", and the name alone where that has one meaning.
  void add_short_names() {
    const std::string& prefix = format_.data.function_prefix;
    std::map<std::string, std::vector<std::size_t>> claims;
    for (std::size_t i = 0; i < list_.tools.size(); ++i) {
      const Tool& tool = list_.tools[i];
      if (tool.space.empty()) continue;
      claims[prefix + tool.name.text()].push_back(i);
      claims[(prefix + std::string(tool.space)).append("__").append(tool.name.text())].push_back(i);
    }
    for (const auto& [name, tools] : claims) {
      if (tools.size() == 1) list_.names.emplace(name, tools.front());
    }
  }

  bool can_write(const std::string& name) const {
    spend(markers_.size());
    const auto is_in_it = [&](const std::string& marker) {
      return name.find(marker) != std::string::npos;
    };
    return !has_bare_names_ || (name.find_first_of("\r\n") == std::string::npos &&
                                std::ranges::none_of(markers_, is_in_it));
  }

  void note(const Field& where, std::string reason) {
    list_.notes.push_back({where.pointer(), std::move(reason)});
  }

  const Format& format_;
  bool has_bare_names_ = false;
  std::vector<std::string> markers_;  // What a bare name cannot hold.
  std::vector<Field> stock_;
  ToolList list_;
};

}  // namespace

ToolList read_tool_list(std::string_view text, const Format& format, const Limits& limits) {
  return ListReader(format).read(Field::parse(text, limits));
}

Notation notation_of(const Format& format, style::Placeholder arguments, bool is_strict,
                     const JsonSchemaOptions& options) {
  Notation notation{
      .options = options, .objects_only = true, .is_loose = !is_strict || options.lenient};
  notation.options.lenient = notation.is_loose;
  if (arguments == style::Placeholder::parameters) notation.parameters = format.parameters;
  return notation;
}

}  // namespace guideway::agent

#include "frontend/agent/tools.h"

#include <map>
#include <utility>

#include "frontend/agent/format.h"
#include "frontend/agent/sources.h"
#include "frontend/agent/tool_list.h"
#include "json/spelling.h"
#include "support/text.h"

namespace guideway::agent {

using composition::choice;
using composition::excluding;
using composition::free_text;
using composition::FreeText;
using composition::literal;
using composition::Markers;
using composition::Opening;
using composition::optional;
using composition::Part;
using composition::separated;
using composition::sequence;
using composition::tokens;

namespace {

// The ${text} of a template and all that follows it. `text` may have markers of its own.
FreeText closed_by_template(const Template& form, FreeText text, const Markers& markers) {
  const std::string prefix = fixed_prefix(form.between(1));
  text.markers.push_back(markers.first_marker(prefix));
  text.exits.push_back({part_of(form.between(1), markers), {prefix}});
  return text;
}

Part with_thinking(Part answer, const Template& form, Thinking mode, FreeText text,
                   const Markers& markers) {
  if (mode == Thinking::off) return answer;
  Part block = free_text(closed_by_template(form, std::move(text), markers));
  if (mode != Thinking::started) block = sequence({part_of(form.between(0), markers), block});
  if (mode == Thinking::optional) {
    const std::string opening = fixed_prefix(form.segments());
    if (opening.empty()) form.fail("must start with fixed text, since thinking is optional");
    // Otherwise the block could be read as the answer's free text, and escape its budget.
    answer = excluding(std::move(answer), opening);
    block = optional(std::move(block));
  }
  return sequence({std::move(block), std::move(answer)});
}

// Makes the expression for a turn. TurnReader must follow the templates in the same way.
class TurnWriter {
 public:
  TurnWriter(const Format& format, const ToolOptions& options, ToolList tools)
      : format_(format),
        markers_(format.markers),
        options_(options),
        schema_options_(std::make_shared<JsonSchemaOptions>(options.arguments)),
        tools_(std::move(tools)) {}

  Part turn() {
    Part body = reply();
    if (!format_.reasoning) return body;
    FreeText thought{.markers = format_.data.triggers, .max_tokens = options_.max_thinking_tokens};
    return with_thinking(std::move(body), *format_.reasoning, options_.thinking, std::move(thought),
                         markers_);
  }

 private:
  Part reply() {
    narrow_tools();
    if (tools_.empty()) return answer({});
    Part all_calls = calls();
    if (options_.tool_choice != ToolChoice::automatic) return all_calls;
    const Template& preamble = format_.preamble;
    const FreeText::Exit opening{all_calls, format_.openings()};
    const bool is_bare = preamble.segments().size() == 1;
    // One run of free text serves both ends where it can, which halves the matcher's work.
    if (is_bare && format_.answer.segments().size() == 1) return answer({opening});
    const FreeText text{format_.data.triggers};
    Part before =
        preamble.between(1).empty()
            ? free_text({text.markers, {opening}})
            : sequence({free_text(closed_by_template(preamble, text, markers_)), all_calls});
    before = sequence({part_of(preamble.between(0), markers_), std::move(before)});
    return choice({answer({}), std::move(before), all_calls});
  }

  void narrow_tools() {
    const bool is_named = options_.tool_choice == ToolChoice::function;
    if (!is_named && !options_.function.empty()) {
      throw Error(ErrorCode::invalid_argument,
                  "a function is named, but tool_choice is not function");
    }
    if (options_.tool_choice == ToolChoice::none) tools_.clear();
    if (is_named) {
      std::erase_if(tools_, [&](const auto& tool) { return tool.first != options_.function; });
    }
    if (tools_.empty() && (is_named || options_.tool_choice == ToolChoice::required)) {
      throw Error(ErrorCode::invalid_argument,
                  is_named
                      ? "tool_choice names " + quote(options_.function) + ", which is not a tool"
                      : "tool_choice requires a call, but there are no tools");
    }
  }

  // A reply with no calls. Its free text may also be left by `other_exits`.
  Part answer(std::vector<FreeText::Exit> other_exits) const {
    const Template& form = format_.answer;
    FreeText text{format_.data.triggers, std::move(other_exits)};
    if (form.between(1).empty()) {
      text.exits.push_back({stop()});
    } else {
      text = closed_by_template(form, std::move(text), markers_);
    }
    return sequence({part_of(form.between(0), markers_), free_text(std::move(text))});
  }

  // Any of the format's stops that is a control token, or nothing.
  Part stop() const {
    std::vector<TokenId> ids;
    for (const std::string& name : format_.data.stops) {
      if (const std::optional<TokenId> token = markers_.control_token(name)) ids.push_back(*token);
    }
    return ids.empty() ? literal("") : optional(tokens(std::move(ids)));
  }

  Part calls() {
    std::vector<Opening> forms;
    for (const Template& form : format_.calls) {
      const std::string prefix = fixed_prefix(form.segments());
      const Template::Segments rest = form.between(0).subspan(prefix.empty() ? 0 : 1);
      forms.push_back({prefix, sequence({part_of(rest, markers_), from_name(form),
                                         part_of(form.between(2), markers_)})});
    }
    const bool only_one = !options_.parallel || !format_.data.parallel ||
                          options_.tool_choice == ToolChoice::function;
    return sequence({part_of(format_.begin.segments(), markers_),
                     separated(markers_.any_of(forms),
                               part_of(format_.separator.segments(), markers_), only_one),
                     part_of(format_.end.segments(), markers_), stop()});
  }

  // From a call's name to the end of its arguments.
  Part from_name(const Template& form) {
    const Part middle = part_of(form.between(1), markers_);
    const std::string after_name = fixed_prefix(form.between(1));
    const bool is_raw = form.placeholder(0) == Template::Placeholder::name;
    const std::vector<Part>& all_arguments = arguments(form.placeholder(1));
    std::vector<Part> options;
    options.reserve(tools_.size());
    for (const auto& [name, tool] : tools_) {
      if (is_raw) check_raw_name(tool.name, after_name);
      // The nesting keeps the name a literal of its own, so that the builder puts all names in one
      // trie.
      options.push_back(sequence({literal(is_raw ? std::string(name) : json::spell(name)),
                                  sequence({middle, all_arguments[options.size()]})}));
    }
    return choice(std::move(options));
  }

  // A name that is written bare must not be mistaken for the format's own text.
  void check_raw_name(const Field& field, const std::string& after_name) const {
    const std::string name = field.text();
    const std::string end = markers_.first_marker(after_name);
    bool is_clear =
        (name + end).find(end) == name.size() && name.find_first_of(kSpaces) == std::string::npos;
    for (const std::string& trigger : format_.data.triggers) {
      is_clear &= name.find(trigger) == std::string::npos;
    }
    if (!is_clear) {
      field.fail(ErrorCode::unsupported, "the name " + quote(name) +
                                             " has white space or a marker, which this format "
                                             "cannot write");
    }
  }

  // The arguments of each tool, in order. All the call templates share them.
  const std::vector<Part>& arguments(Template::Placeholder placeholder) {
    std::vector<Part>& parts = arguments_[placeholder];
    if (!parts.empty()) return parts;
    for (const auto& [name, tool] : tools_) {
      parts.push_back(placeholder == Template::Placeholder::parameters && format_.tags
                          ? tagged_object(tool.parameters, schema_options_, *format_.tags)
                          : json_object(tool.parameters, schema_options_));
    }
    return parts;
  }

  const Format& format_;
  const Markers& markers_;
  const ToolOptions& options_;
  SchemaOptions schema_options_;
  ToolList tools_;
  std::map<Template::Placeholder, std::vector<Part>> arguments_;
};

}  // namespace

Part tool_turn(std::string_view tools, const ToolFormat& format, const ToolOptions& options,
               const Vocabulary& vocabulary, const Limits& limits) {
  const Format checked(format, vocabulary);
  if (!checked.reasoning &&
      (options.thinking == Thinking::required || options.thinking == Thinking::started)) {
    throw Error(ErrorCode::invalid_argument,
                "thinking is required, but the format has no reasoning");
  }
  return TurnWriter(checked, options, read_tool_list(tools, limits)).turn();
}

Part after_reasoning(Part answer, const ReasoningOptions& options, const Vocabulary& vocabulary) {
  return with_thinking(std::move(answer), reasoning_template(options.format), options.thinking,
                       {.markers = {}, .max_tokens = options.max_tokens}, Markers(vocabulary));
}

}  // namespace guideway::agent

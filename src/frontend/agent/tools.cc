#include "frontend/agent/tools.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "frontend/agent/custom_input.h"
#include "frontend/agent/format.h"
#include "frontend/agent/tool_list.h"
#include "frontend/agent/triggers.h"
#include "json/spelling.h"
#include "support/text.h"

namespace guideway::agent {

using composition::choice;
using composition::excluding;
using composition::free_text;
using composition::FreeText;
using composition::literal;
using composition::Markers;
using composition::optional;
using composition::Part;
using composition::repeat;
using composition::separated;
using composition::sequence;
using composition::tokens;
using style::Placeholder;
using style::Template;

namespace {

// The ${text} of a template and all that follows it. `text` may have markers of its own.
FreeText closed_by_template(const Template& form, FreeText text, const Markers& markers) {
  const std::vector<std::string> prefixes = openings(form.between(1));
  for (const std::string& prefix : prefixes) text.markers.push_back(markers.first_marker(prefix));
  text.exits.push_back({part_of(form.between(1)), prefixes});
  return text;
}

// With `repeats`, more blocks may follow the first.
Part with_thinking(Part answer, const Template& form, Thinking mode, bool repeats, FreeText text,
                   const Markers& markers) {
  if (mode == Thinking::off) return answer;
  const Part rest = free_text(closed_by_template(form, std::move(text), markers));
  const Part block = sequence({part_of(form.between(0)), rest});
  Part first = mode == Thinking::started ? rest : block;
  if (repeats) first = sequence({first, repeat(block, 0, regular::kUnbounded)});
  if (mode == Thinking::optional) {
    const std::string opening = fixed_prefix(after_space(form.segments()));
    if (opening.empty()) form.fail("must start with fixed text, since thinking is optional");
    // Otherwise the block could be read as the answer's free text, and escape its budget.
    answer = excluding(std::move(answer), opening);
    first = optional(std::move(first));
  }
  return sequence({std::move(first), std::move(answer)});
}

// Reads nothing, and adds the notes to those of the constraint.
Part noted(std::vector<Unenforced> notes) {
  if (notes.empty()) return literal("");
  return composition::embed([notes = std::move(notes)](grammar::Workspace& workspace) {
    workspace.unenforced.insert(workspace.unenforced.end(), notes.begin(), notes.end());
    return workspace.final_state();
  });
}

// Makes the expression for a turn. TurnReader must follow the templates in the same way.
class TurnWriter {
 public:
  TurnWriter(const std::shared_ptr<const Format>& format, const ToolOptions& options, ToolList list)
      : format_(*format),
        options_(options),
        list_(std::move(list)),
        text_(text_without_triggers(format, list_)) {}

  Part turn() {
    Part body = reply();
    if (format_.reasoning) {
      FreeText thought = text_;
      thought.max_tokens = options_.max_thinking_tokens;
      // A limit holds for one block, so a second would escape it.
      const bool repeats = format_.data.repeats_reasoning && !thought.max_tokens;
      body = with_thinking(std::move(body), *format_.reasoning, options_.thinking, repeats,
                           std::move(thought), format_.markers);
    }
    return sequence({noted(std::move(list_.notes)), std::move(body)});
  }

 private:
  Part reply() {
    narrow_names();
    if (list_.names.empty()) return answer({});
    const Part call = any_call();
    const bool only_one = !options_.parallel || !format_.data.parallel ||
                          options_.tool_choice == ToolChoice::function;
    const Part rest = sequence({separated(call, part_of(format_.separator.segments()), only_one),
                                part_of(format_.end.segments())});
    Part calls = sequence({part_of(format_.begin.segments()), rest, stop()});
    if (options_.tool_choice != ToolChoice::automatic) return calls;

    // After free text, any white space before the calls is part of that text.
    const Part opening = part_of(after_space(format_.begin.segments()));
    FreeText::Exit exit{sequence({opening, rest, stop()}), format_.openings()};
    if (format_.data.text_after_calls) {
      const auto is_blank = [](const Template& form) {
        return after_space(form.segments()).empty();
      };
      const bool stand_alone =
          is_blank(format_.begin) && is_blank(format_.separator) && is_blank(format_.end);
      exit.part = stand_alone ? call : sequence({opening, rest});
      exit.again = !only_one;
      if (only_one) exit.part = sequence({exit.part, answer({})});
    }
    const Template& preamble = format_.preamble;
    // One run of free text serves both ends where it can, which halves the matcher's work.
    if (preamble.segments().size() == 1 && format_.answer.segments().size() == 1)
      return answer({exit});
    FreeText text = text_;
    if (preamble.between(1).empty()) text.exits.push_back(exit);
    Part before =
        text.exits.empty()
            ? sequence({free_text(closed_by_template(preamble, text, format_.markers)), calls})
            : free_text(text);
    return choice({answer({}), sequence({part_of(preamble.between(0)), std::move(before)}), calls});
  }

  void narrow_names() {
    const bool is_named = options_.tool_choice == ToolChoice::function;
    if (!is_named && !options_.function.empty()) {
      throw Error(ErrorCode::invalid_argument,
                  "a function is named, but tool_choice is not function");
    }
    if (options_.allowed_tools) keep_only(*options_.allowed_tools, "allowed_tools");
    if (is_named) keep_only({options_.function}, "tool_choice");
    if (options_.tool_choice == ToolChoice::none) list_.names.clear();
    if (list_.names.empty() && options_.tool_choice == ToolChoice::required) {
      throw Error(ErrorCode::invalid_argument,
                  "tool_choice requires a call, but there are no tools");
    }
  }

  // A tool goes by its own name, by any that a model writes for it, and by its namespace's.
  void keep_only(const std::vector<std::string>& wanted, const std::string& option) {
    std::multimap<std::string_view, std::size_t> known;
    for (const auto& [written, index] : list_.names) {
      const Tool& tool = list_.tools[index];
      spend(4);
      known.insert({{written, index}, {tool.name.value().text(), index}});
      if (!tool.space.empty()) known.emplace(tool.space, index);
    }
    std::set<std::size_t> kept;
    for (const std::string& name : wanted) {
      const auto [first, end] = known.equal_range(name);
      if (first == end)
        throw Error(ErrorCode::invalid_argument,
                    option + " names " + quote(name) + ", which is not a tool");
      for (auto entry = first; entry != end; ++entry)
        spend(kept.insert(entry->second).second ? 2 : 1);
    }
    std::erase_if(list_.names, [&](const auto& name) { return !kept.contains(name.second); });
  }

  // A reply with no calls. Its free text may also be left by `other_exits`.
  Part answer(std::vector<FreeText::Exit> other_exits) const {
    const Template& form = format_.answer;
    FreeText text = text_;
    text.exits = std::move(other_exits);
    if (form.between(1).empty()) {
      text.exits.push_back({stop()});
    } else {
      text = closed_by_template(form, std::move(text), format_.markers);
    }
    return sequence({part_of(form.between(0)), free_text(std::move(text))});
  }

  // Any of the format's stops that is a control token, or nothing.
  Part stop() const {
    std::vector<TokenId> ids;
    for (const std::string& name : format_.data.stops) {
      if (const std::optional<TokenId> token = format_.markers.control_token(name))
        ids.push_back(*token);
    }
    return ids.empty() ? literal("") : optional(tokens(std::move(ids)));
  }

  Part any_call() {
    std::vector<Part> forms;
    for (const Template& form : format_.calls) {
      forms.push_back(
          sequence({part_of(form.between(0)), from_name(form), part_of(form.between(2))}));
    }
    return choice(std::move(forms));
  }

  // From a call's name to the end of its arguments.
  Part from_name(const Template& form) {
    const Part middle = part_of(form.between(1));
    std::vector<Part> options;
    options.reserve(list_.names.size());
    for (const auto& [name, index] : list_.names) {
      // The nesting keeps the name a literal of its own, so that the builder puts all names in one
      // trie.
      options.push_back(
          sequence({literal(form.placeholder(0) == Placeholder::name ? name : json::spell(name)),
                    sequence({middle, arguments(index, form.placeholder(1))})}));
    }
    return choice(std::move(options));
  }

  // All the call templates, and all of a tool's names, share its arguments.
  const Part& arguments(std::size_t index, Placeholder placeholder) {
    std::vector<Part>& parts = arguments_[placeholder];
    parts.resize(list_.tools.size());
    const Tool& tool = list_.tools[index];
    if (parts[index] != nullptr) return parts[index];
    std::shared_ptr<const Notation>& notation = notations_[{placeholder, tool.is_strict}];
    if (notation == nullptr)
      notation = std::make_shared<Notation>(
          notation_of(format_, placeholder, tool.is_strict, options_.arguments));
    return parts[index] = tool.grammar
                              ? custom_arguments(tool, notation->parameters, format_.markers)
                              : schema_source(tool.parameters, notation);
  }

  const Format& format_;
  const ToolOptions& options_;
  ToolList list_;
  const FreeText text_;  // With no exits.
  std::map<Placeholder, std::vector<Part>> arguments_;
  std::map<std::pair<Placeholder, bool>, std::shared_ptr<const Notation>> notations_;
};

}  // namespace

Part tool_turn(std::string_view tools, const ToolFormat& format, const ToolOptions& options,
               const Vocabulary& vocabulary, const Limits& limits) {
  const auto checked = std::make_shared<const Format>(format, vocabulary);
  if (!checked->reasoning &&
      (options.thinking == Thinking::required || options.thinking == Thinking::started)) {
    throw Error(ErrorCode::invalid_argument,
                "thinking is required, but the format has no reasoning");
  }
  return TurnWriter(checked, options, read_tool_list(tools, *checked, limits)).turn();
}

Part after_reasoning(Part answer, const ReasoningOptions& options, const Vocabulary& vocabulary) {
  const Markers markers(vocabulary);
  return with_thinking(std::move(answer), reasoning_template(options.format, markers),
                       options.thinking, false, {.markers = {}, .max_tokens = options.max_tokens},
                       markers);
}

}  // namespace guideway::agent

#include "frontend/agent/turn_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "frontend/agent/format.h"
#include "frontend/agent/tool_list.h"
#include "json/tail.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {
namespace {

// Follows a format's templates through an output. Each read_...() says whether the output goes on
// that way, and may leave the position anywhere if it does not.
class TurnReader {
 public:
  TurnReader(std::string_view output, const Format& format, const ToolOptions& options,
             ToolList tools, grammar::Workspace& workspace)
      : output_(without_stops(output, format)),
        format_(format),
        options_(options),
        tools_(std::move(tools)),
        workspace_(workspace) {
    for (const auto& tool : tools_) longest_name_ = std::max(longest_name_, tool.first.size());
  }

  Reply read() {
    const auto calls = [&] { return read_calls() && at_end(); };
    const auto text_then_calls = [&] { return read_text(format_.preamble) && calls(); };
    const auto answer = [&] { return read_text(format_.answer) && at_end(); };
    if (read_thinking() && (attempt(calls) || attempt(text_then_calls) || attempt(answer))) {
      return std::move(reply_);
    }
    throw Error(ErrorCode::syntax,
                furthest_ == output_.size()
                    ? "the output ends too soon for its format"
                    : "the output leaves its format, or names an unknown tool, at " +
                          quote(output_.substr(furthest_)),
                locate(output_, furthest_));
  }

 private:
  using Placeholder = Template::Placeholder;

  static std::string_view without_stops(std::string_view output, const Format& format) {
    const auto drop = [&](std::string_view name) {
      if (output.ends_with(name)) output.remove_suffix(name.size());
    };
    for (const TokenId token : format.markers.vocabulary().eos_token_ids()) {
      drop(format.markers.spelling(token));
    }
    for (const std::string& name : format.data.stops) drop(name);
    return output;
  }

  std::string_view rest() const { return output_.substr(at_); }
  bool at_end() const { return at_ == output_.size(); }

  std::string_view take(std::size_t length) {
    spend();
    const std::string_view text = rest().substr(0, length);
    at_ += text.size();
    furthest_ = std::max(furthest_, at_);
    return text;
  }

  bool skip(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    take(text.size());
    return true;
  }

  // Undoes all that `read` did if it fails.
  template <typename Read>
  bool attempt(const Read& read) {
    const std::size_t start = at_;
    const std::size_t calls = reply_.calls.size();
    if (read()) return true;
    at_ = start;
    reply_.calls.resize(calls);
    return false;
  }

  bool read_segments(Template::Segments segments, ToolCall* call = nullptr) {
    return std::ranges::all_of(segments, [&](const Template::Segment& segment) {
      if (segment.placeholder == Placeholder::space) {
        take(rest().find_first_not_of(kSpaces));
        return true;
      }
      if (segment.placeholder == Placeholder::id)
        return (call->id = take(kIdLength)).size() == kIdLength;
      // Engines often drop the token that stopped the output.
      return skip(segment.text) || (at_end() && format_.markers.control_token(segment.text));
    });
  }

  bool read_thinking() {
    if (!format_.reasoning || options_.thinking == Thinking::off) return true;
    const Template& form = *format_.reasoning;
    if (options_.thinking != Thinking::started &&
        !attempt([&] { return read_segments(form.between(0)); })) {
      return options_.thinking == Thinking::optional;
    }
    reply_.reasoning = take(rest().find(fixed_prefix(form.between(1))));
    return read_segments(form.between(1));
  }

  bool read_text(const Template& form) {
    if (!read_segments(form.between(0))) return false;
    std::size_t length =
        form.between(1).empty() ? rest().size() : rest().find(fixed_prefix(form.between(1)));
    for (const std::string& trigger : format_.data.triggers) {
      length = std::min(length, rest().find(trigger));
    }
    reply_.content = take(length);
    return read_segments(form.between(1));
  }

  bool read_calls() {
    if (!read_segments(format_.begin.segments()) || !read_call()) return false;
    while (attempt([&] { return read_segments(format_.separator.segments()) && read_call(); })) {
    }
    return read_segments(format_.end.segments());
  }

  bool read_call() {
    return std::ranges::any_of(format_.calls, [&](const Template& form) {
      return attempt([&] { return read_call(form, reply_.calls.emplace_back()); });
    });
  }

  bool read_call(const Template& form, ToolCall& call) {
    if (!read_segments(form.between(0), &call)) return false;
    const Tool* tool = read_name(form);
    if (tool == nullptr || !read_segments(form.between(1), &call)) return false;
    call.name = tool->name.text();
    const bool has_arguments = form.placeholder(1) == Placeholder::parameters
                                   ? read_parameters(*tool, call)
                                   : read_arguments(call);
    return has_arguments && read_segments(form.between(2), &call);
  }

  const Tool* read_name(const Template& form) {
    std::string_view written;
    std::string_view name;
    if (form.placeholder(0) == Placeholder::name) {
      const std::string end = fixed_prefix(form.between(1));
      const std::size_t length = rest().substr(0, longest_name_ + end.size()).find(end);
      if (length != std::string_view::npos) name = written = rest().substr(0, length);
    } else if (rest().starts_with('"')) {
      written = json::first_value(rest());
      if (const json::Value* value = parsed(written)) name = value->text();
    }
    const auto tool = tools_.find(name);
    if (tool == tools_.end()) return nullptr;
    take(written.size());
    return &tool->second;
  }

  bool read_arguments(ToolCall& call) {
    const std::string_view text = rest().starts_with('{') ? json::first_value(rest()) : "";
    if (parsed(text) == nullptr) return false;
    call.arguments = take(text.size());
    return true;
  }

  bool read_parameters(const Tool& tool, ToolCall& call) {
    if (!format_.tags) return false;
    const schema::MemberTags& tags = *format_.tags;
    std::vector<schema::TaggedMember> members;
    while (skip(tags.before_key)) {
      schema::TaggedMember& member = members.emplace_back();
      member.key = take(rest().find(tags.after_key));
      if (!skip(tags.after_key)) return false;
      member.text = take(value_length(tags.shortest_end()));
      member.json = parsed(member.text);
      if (!skip(tags.after_value) && !skip(tags.shortest_end())) return false;
    }
    try {
      call.arguments =
          schema::tagged_to_json(tool.parameters.value(), options_.arguments, members, workspace_);
    } catch (const Error& error) {
      tool.parameters.fail_within(error);
    }
    return true;
  }

  // A string inside a JSON container may hold the tag that ends the value.
  std::size_t value_length(std::string_view end) {
    const std::size_t to_first_end = rest().find(end);
    if (!rest().starts_with('[') && !rest().starts_with('{')) return to_first_end;
    const std::string_view container = json::first_value(rest());
    spend((container.empty() ? rest() : container).size() / 64);
    const bool is_longer = container.size() > to_first_end &&
                           rest().substr(container.size()).starts_with(end) &&
                           parsed(container) != nullptr;
    return is_longer ? container.size() : to_first_end;
  }

  // Null unless the text is JSON.
  const json::Value* parsed(std::string_view text) {
    spend(text.size() / 16);
    if (without_byte_order_mark(text).size() != text.size()) return nullptr;
    try {
      // What a model writes is not a source, so the limit on nesting does not apply.
      return &json::parse(text, workspace_.arena, text.size());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::syntax) throw;
      return nullptr;
    }
  }

  const std::string_view output_;
  const Format& format_;
  const ToolOptions& options_;
  const ToolList tools_;
  grammar::Workspace& workspace_;
  std::size_t longest_name_ = 0;
  std::size_t at_ = 0;
  std::size_t furthest_ = 0;
  Reply reply_;
};

}  // namespace

Reply read_turn(std::string_view output, std::string_view tools, const ToolFormat& format,
                const ToolOptions& options, grammar::Workspace& workspace) {
  require_utf8(output);
  const Format checked(format, workspace.vocabulary);
  return TurnReader(output, checked, options, read_tool_list(tools, workspace.limits), workspace)
      .read();
}

}  // namespace guideway::agent

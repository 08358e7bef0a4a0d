#include "frontend/agent/format.h"

#include <algorithm>

#include "frontend/agent/sources.h"
#include "guideway/error.h"
#include "support/text.h"

namespace guideway::agent {
namespace {

using Placeholder = Template::Placeholder;

Template text_template(std::string_view source, std::string_view role) {
  Template result(source, role, {{Placeholder::text}});
  if (!result.between(1).empty() && fixed_prefix(result.between(1)).empty()) {
    result.fail("needs fixed text, or nothing, after ${text}");
  }
  return result;
}

Template call_template(std::string_view source) {
  Template call(source, "call",
                {{Placeholder::name, Placeholder::json_name},
                 {Placeholder::arguments, Placeholder::parameters}},
                {Placeholder::space, Placeholder::id});
  if (call.placeholder(0) == Placeholder::name && fixed_prefix(call.between(1)).empty()) {
    call.fail("needs fixed text after ${name}");
  }
  return call;
}

void check_marker_list(const std::vector<std::string>& markers, const std::string& role) {
  for (const std::string& marker : markers) {
    require_utf8(marker);
    if (marker.empty()) throw Error(ErrorCode::invalid_argument, "the format has an empty " + role);
  }
}

}  // namespace

Template reasoning_template(std::string_view source) {
  Template result = text_template(source, "reasoning");
  if (result.between(1).empty()) result.fail("needs fixed text after ${text}");
  return result;
}

Format::Format(const ToolFormat& source, const Vocabulary& vocabulary)
    : data(source),
      markers(vocabulary, data.token_ids),
      begin(data.begin, "begin", {}),
      separator(data.separator, "separator", {}),
      end(data.end, "end", {}),
      answer(text_template(data.answer, "answer")),
      preamble(text_template(data.preamble, "preamble")) {
  if (data.calls.empty()) throw Error(ErrorCode::invalid_argument, "the format has no calls");
  check_marker_list(data.triggers, "trigger");
  check_marker_list(data.stops, "stop");
  for (const std::string& call : data.calls) {
    calls.push_back(call_template(call));
    if (calls.back().placeholder(1) == Placeholder::parameters) tags = member_tags(data.parameter);
  }
  if (!data.reasoning.empty()) reasoning = reasoning_template(data.reasoning);
  for (const std::string& opening : openings()) {
    const auto starts = [&](const std::string& trigger) { return opening.starts_with(trigger); };
    if (preamble.between(1).empty() && std::ranges::none_of(data.triggers, starts)) {
      throw Error(ErrorCode::invalid_argument, "the format's calls open with " + quote(opening) +
                                                   ", which starts with none of its triggers");
    }
  }
}

std::vector<std::string> Format::openings() const {
  if (!begin.segments().empty()) return {fixed_prefix(begin.segments())};
  std::vector<std::string> prefixes;
  prefixes.reserve(calls.size());
  for (const Template& call : calls) prefixes.push_back(fixed_prefix(call.segments()));
  return prefixes;
}

}  // namespace guideway::agent

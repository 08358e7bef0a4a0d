#include "frontend/agent/format.h"

#include <algorithm>
#include <utility>

#include "guideway/error.h"
#include "support/sorted.h"
#include "support/text.h"

namespace guideway::agent {

using composition::Markers;
using style::Placeholder;
using style::Segment;
using style::Template;

namespace {

Template text_template(std::string_view source, std::string_view role, const Markers& markers) {
  Template result(source, role, markers, {{Placeholder::text}});
  if (!result.between(1).empty() && std::ranges::count(openings(result.between(1)), "") != 0) {
    result.fail("needs fixed text, or nothing, after ${text}");
  }
  return result;
}

Trigger trigger_of(std::string_view source, const Markers& markers) {
  const std::initializer_list<Placeholder> free = {Placeholder::name, Placeholder::json_name,
                                                   Placeholder::word};
  Trigger trigger{source.starts_with("${start}")
                      ? Template(source, "trigger", markers, {{Placeholder::start}}, free)
                      : Template(source, "trigger", markers, {}, free)};
  if (source.empty() || std::ranges::count(openings(trigger.segments()), "") != 0) {
    trigger.text.fail("must start with fixed text");
  }
  return trigger;
}

}  // namespace

Template reasoning_template(std::string_view source, const Markers& markers) {
  Template result = text_template(source, "reasoning", markers);
  if (result.between(1).empty()) result.fail("needs fixed text after ${text}");
  return result;
}

bool Trigger::is_fixed() const {
  const style::Segments all = text.segments();
  return std::ranges::count(all, Placeholder::none, &Segment::placeholder) == std::ssize(all);
}

Format::Format(ToolFormat source, const Vocabulary& vocabulary)
    : vocabulary_(vocabulary),
      data(std::move(source)),
      markers(vocabulary_, data.token_ids),
      begin(data.begin, "begin", markers),
      separator(data.separator, "separator", markers),
      end(data.end, "end", markers),
      answer(text_template(data.answer, "answer", markers)),
      preamble(text_template(data.preamble, "preamble", markers)) {
  if (data.calls.empty()) throw Error(ErrorCode::invalid_argument, "the format has no calls");
  require_utf8(data.function_prefix);
  for (const std::string& stop : data.stops) {
    require_utf8(stop);
    if (stop.empty()) throw Error(ErrorCode::invalid_argument, "the format has an empty stop");
  }
  std::vector<std::string> starts;
  for (const std::string& trigger : data.triggers) {
    const std::vector<std::string> own =
        style::openings(triggers.emplace_back(trigger_of(trigger, markers)).segments());
    starts.insert(starts.end(), own.begin(), own.end());
  }
  for (const std::string& call : data.calls) {
    calls.push_back(Template(call, "call", markers,
                             {{Placeholder::name, Placeholder::json_name},
                              {Placeholder::arguments, Placeholder::parameters}},
                             {Placeholder::id, Placeholder::index}));
    if (calls.back().placeholder(1) == Placeholder::parameters && parameters == nullptr) {
      parameters = std::make_shared<style::Style>(data.parameter, data.values, markers);
      parameters->check_readable();
    }
  }
  if (!data.reasoning.empty()) reasoning = reasoning_template(data.reasoning, markers);
  if (data.text_after_calls && (answer.segments().size() > 1 || preamble.segments().size() > 1)) {
    answer.fail("must be bare text, as must the preamble, since text may follow the calls");
  }
  for (const std::string& opening : openings()) {
    const auto opens = [&](const std::string& start) { return opening.starts_with(start); };
    if (preamble.between(1).empty() && std::ranges::none_of(starts, opens)) {
      throw Error(ErrorCode::invalid_argument, "the format's calls open with " + quote(opening) +
                                                   ", which starts with none of its triggers");
    }
  }
}

std::vector<std::string> Format::openings() const {
  std::vector<std::string> all;
  for (const Template& call : calls) {
    const style::Segments first = after_space(begin.segments());
    std::vector<Segment> head(first.begin(), first.end());
    head.insert(head.end(), call.between(0).begin(), call.between(0).end());
    const std::vector<std::string> own = style::openings(head);
    all.insert(all.end(), own.begin(), own.end());
  }
  sort_distinct(all);
  return all;
}

}  // namespace guideway::agent

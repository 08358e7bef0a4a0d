#include "frontend/agent/triggers.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace guideway::agent {
namespace {

using regular::Expr;
using style::Placeholder;

// The texts that hold a trigger which is not fixed text. Each expression is built onto what follows
// it, since the store would otherwise copy every name to put something after it.
struct Triggered {
  std::shared_ptr<const Format> format;
  std::vector<std::string> names;

  const Expr* operator()(regular::Store& store) const {
    std::vector<const Expr*> starts;
    for (const Trigger& trigger : format->triggers) {
      if (trigger.is_fixed()) continue;
      starts.push_back(store.sequence(trigger.is_anchored() ? any_space(store) : store.anything(),
                                      of(trigger.segments(), store.anything(), store)));
    }
    return store.either(starts);
  }

  // More white space than a call may have does not make it prose.
  static const Expr* any_space(regular::Store& store) {
    return style::Run{style::kSpaces, 0, regular::kUnbounded}.language(store);
  }

  static const Expr* any_json_string(regular::Store& store) {
    constexpr std::array<regular::CharRange, 3> kEnds = {{{'\n', '\n'}, {'"', '"'}, {'\\', '\\'}}};
    const Expr* escape = store.literal("\\", store.chars(std::span(kEnds).first(1), true));
    const Expr* inside =
        store.repeat(store.either(store.chars(kEnds, true), escape), 0, regular::kUnbounded);
    return store.literal("\"", store.sequence(inside, store.literal("\"")));
  }

  const Expr* of(style::Segments segments, const Expr* rest, regular::Store& store) const {
    for (std::size_t i = segments.size(); i-- > 0;) rest = of(segments[i], rest, store);
    return rest;
  }

  const Expr* of(const style::Segment& segment, const Expr* rest, regular::Store& store) const {
    const Placeholder placeholder = segment.placeholder;
    if (placeholder == Placeholder::none) return store.literal(segment.text, rest);
    if (placeholder == Placeholder::space) return store.sequence(any_space(store), rest);
    if (placeholder == Placeholder::json_name) return store.sequence(any_json_string(store), rest);
    if (const style::Run* run = run_of(placeholder))
      return store.sequence(run->language(store), rest);
    std::vector<const Expr*> options;
    for (const std::vector<style::Segment>& option : segment.options)
      options.push_back(of(option, rest, store));
    if (placeholder == Placeholder::name) {
      for (const std::string& name : names) options.push_back(store.literal(name, rest));
    }
    return store.either(options);
  }
};

}  // namespace

composition::FreeText text_without_triggers(const std::shared_ptr<const Format>& format,
                                            const ToolList& list) {
  composition::FreeText text;
  for (const Trigger& trigger : format->triggers) {
    if (trigger.is_fixed()) text.markers.push_back(fixed_prefix(trigger.segments()));
  }
  if (text.markers.size() == format->triggers.size()) return text;
  Triggered triggered{format, {}};
  const auto needs_names = [](const std::string& trigger) {
    return trigger.find("${name}") != std::string::npos;
  };
  if (std::ranges::any_of(format->data.triggers, needs_names)) {
    for (const auto& name : list.names) triggered.names.push_back(name.first);
  }
  text.barred = std::move(triggered);
  return text;
}

}  // namespace guideway::agent

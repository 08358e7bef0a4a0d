#include "frontend/agent/triggers.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace guideway::agent {
namespace {

using regular::Expr;
using style::Placeholder;

// The texts that hold a trigger which is not fixed text.
struct Triggered {
  std::shared_ptr<const Format> format;
  std::vector<std::string> names;

  const Expr* operator()(regular::Store& store) const {
    std::vector<const Expr*> starts;
    for (const Trigger& trigger : format->triggers) {
      if (trigger.is_fixed()) continue;
      starts.push_back(store.sequence(trigger.is_anchored() ? any_space(store) : store.anything(),
                                      of(trigger.segments(), store)));
    }
    return store.sequence(store.either(starts), store.anything());
  }

  // More white space than a call may have does not make it prose.
  static const Expr* any_space(regular::Store& store) {
    return style::Run{style::kSpaces, 0, regular::kUnbounded}.language(store);
  }

  const Expr* of(style::Segments segments, regular::Store& store) const {
    std::vector<const Expr*> parts;
    for (const style::Segment& segment : segments) parts.push_back(of(segment, store));
    return store.sequence(parts);
  }

  const Expr* of(const style::Segment& segment, regular::Store& store) const {
    if (segment.placeholder == Placeholder::none) return store.literal(segment.text);
    if (segment.placeholder == Placeholder::space) return any_space(store);
    if (const style::Run* run = run_of(segment.placeholder)) return run->language(store);
    if (segment.placeholder == Placeholder::json_name) {
      constexpr std::array<regular::CharRange, 3> kEnds = {
          {{'\n', '\n'}, {'"', '"'}, {'\\', '\\'}}};
      const Expr* escape =
          store.sequence(store.literal("\\"), store.chars(std::span(kEnds).first(1), true));
      const Expr* inside =
          store.repeat(store.either(store.chars(kEnds, true), escape), 0, regular::kUnbounded);
      return store.sequence(std::array{store.literal("\""), inside, store.literal("\"")});
    }
    std::vector<const Expr*> options;
    for (const std::vector<style::Segment>& option : segment.options)
      options.push_back(of(option, store));
    if (segment.placeholder == Placeholder::name) {
      for (const std::string& name : names) options.push_back(store.literal(name));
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
  for (const auto& name : list.names) triggered.names.push_back(name.first);
  text.barred = std::move(triggered);
  return text;
}

}  // namespace guideway::agent

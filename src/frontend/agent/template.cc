#include "frontend/agent/template.h"

#include <algorithm>
#include <array>

#include "frontend/agent/sources.h"
#include "guideway/error.h"
#include "support/text.h"

namespace guideway::agent {
namespace {

// By Template::Slot.
constexpr std::array<std::string_view, 10> kPlaceholders = {
    "",       "${space}", "${id}",  "${name}", "${json_name}", "${arguments}", "${parameters}",
    "${key}", "${value}", "${text}"};

std::string placeholder(Template::Slot slot) {
  return std::string(kPlaceholders[static_cast<std::size_t>(slot)]);
}

}  // namespace

Template::Template(std::string_view source, std::string_view role,
                   std::initializer_list<Slots> required, Slots free)
    : title_(std::string("the format's ").append(role) + " " + quote(source)) {
  require_utf8(source);
  cut(source);
  const Slots* next = required.begin();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Slot slot = steps_[i].slot;
    if (next != required.end() && std::ranges::count(*next, slot) != 0) {
      places_.push_back(i);
      ++next;
    } else if (slot != Slot::fixed && std::ranges::count(free, slot) == 0) {
      fail("cannot have " + placeholder(slot) + " there");
    }
    if (slot == Slot::space && lead_of(steps().subspan(i + 1)).find_first_of(kSpaces) == 0) {
      fail("has white space right after ${space}");
    }
  }
  if (next != required.end()) fail("lacks " + placeholder(*next->begin()));
}

void Template::cut(std::string_view source) {
  while (!source.empty()) {
    const std::string_view fixed = source.substr(0, source.find("${"));
    if (!fixed.empty()) {
      steps_.push_back({Slot::fixed, std::string(fixed)});
      source.remove_prefix(fixed.size());
      continue;
    }
    const auto* known =
        std::find_if(kPlaceholders.begin() + 1, kPlaceholders.end(),
                     [&](std::string_view name) { return source.starts_with(name); });
    if (known == kPlaceholders.end()) fail("has an unknown placeholder at " + quote(source));
    steps_.push_back({static_cast<Slot>(known - kPlaceholders.begin())});
    source.remove_prefix(known->size());
  }
}

Template::Steps Template::between(std::size_t requirement) const {
  const std::size_t first = requirement == 0 ? 0 : places_[requirement - 1] + 1;
  const std::size_t end = requirement < places_.size() ? places_[requirement] : steps_.size();
  return steps().subspan(first, end - first);
}

void Template::fail(std::string_view problem) const {
  throw Error(ErrorCode::invalid_argument, (title_ + " ").append(problem));
}

std::string lead_of(Template::Steps steps) { return steps.empty() ? "" : steps.front().text; }

Part part_of(Template::Steps steps, const Markers& markers) {
  std::vector<Part> parts;
  for (const Template::Step& step : steps) {
    if (step.slot == Template::Slot::fixed) {
      parts.push_back(markers.marked(step.text));
    } else {
      parts.push_back(constant_regex(step.slot == Template::Slot::id ? kIdPattern : kSpacePattern));
    }
  }
  return sequence(std::move(parts));
}

}  // namespace guideway::agent

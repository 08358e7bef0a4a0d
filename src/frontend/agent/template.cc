#include "frontend/agent/template.h"

#include <algorithm>
#include <array>

#include "frontend/agent/sources.h"
#include "guideway/error.h"
#include "support/check.h"
#include "support/text.h"

namespace guideway::agent {

using composition::Markers;
using composition::Part;
using composition::sequence;

namespace {

// By Template::Placeholder.
constexpr std::array<std::string_view, 10> kSpellings = {
    "",       "${space}", "${id}",  "${name}", "${json_name}", "${arguments}", "${parameters}",
    "${key}", "${value}", "${text}"};

std::string spelling_of(Template::Placeholder placeholder) {
  return std::string(kSpellings[static_cast<std::size_t>(placeholder)]);
}

}  // namespace

Template::Template(std::string_view source, std::string_view role,
                   std::initializer_list<Placeholders> required, Placeholders free)
    : title_(std::string("the format's ").append(role) + " " + quote(source)) {
  require_utf8(source);
  cut(source);
  const Placeholders* next = required.begin();
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Placeholder placeholder = segments_[i].placeholder;
    if (next != required.end() && std::ranges::count(*next, placeholder) != 0) {
      positions_.push_back(i);
      ++next;
    } else if (placeholder != Placeholder::none && std::ranges::count(free, placeholder) == 0) {
      fail("cannot have " + spelling_of(placeholder) + " there");
    }
    if (placeholder == Placeholder::space &&
        fixed_prefix(segments().subspan(i + 1)).find_first_of(kSpaces) == 0) {
      fail("has white space right after ${space}");
    }
  }
  if (next != required.end()) fail("lacks " + spelling_of(*next->begin()));
}

void Template::cut(std::string_view source) {
  while (!source.empty()) {
    const std::string_view fixed = source.substr(0, source.find("${"));
    if (!fixed.empty()) {
      segments_.push_back({Placeholder::none, std::string(fixed)});
      source.remove_prefix(fixed.size());
      continue;
    }
    const auto known =
        std::find_if(kSpellings.begin() + 1, kSpellings.end(),
                     [&](std::string_view name) { return source.starts_with(name); });
    if (known == kSpellings.end()) fail("has an unknown placeholder at " + quote(source));
    segments_.push_back({static_cast<Placeholder>(known - kSpellings.begin())});
    source.remove_prefix(known->size());
  }
}

Template::Segments Template::between(std::size_t requirement) const {
  GUIDEWAY_DCHECK(requirement <= positions_.size());
  const std::size_t first = requirement == 0 ? 0 : positions_[requirement - 1] + 1;
  const std::size_t end =
      requirement < positions_.size() ? positions_[requirement] : segments_.size();
  return segments().subspan(first, end - first);
}

void Template::fail(std::string_view problem) const {
  throw Error(ErrorCode::invalid_argument, (title_ + " ").append(problem));
}

std::string fixed_prefix(Template::Segments segments) {
  return segments.empty() ? "" : segments.front().text;
}

Part part_of(Template::Segments segments, const Markers& markers) {
  std::vector<Part> parts;
  for (const Template::Segment& segment : segments) {
    if (segment.placeholder == Template::Placeholder::none) {
      parts.push_back(markers.marked(segment.text));
    } else {
      GUIDEWAY_DCHECK(segment.placeholder == Template::Placeholder::id ||
                      segment.placeholder == Template::Placeholder::space);
      parts.push_back(constant_regex(
          segment.placeholder == Template::Placeholder::id ? kIdPattern : kSpacePattern));
    }
  }
  return sequence(std::move(parts));
}

}  // namespace guideway::agent

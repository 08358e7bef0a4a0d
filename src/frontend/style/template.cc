#include "frontend/style/template.h"

#include <algorithm>
#include <array>
#include <utility>

#include "guideway/error.h"
#include "support/check.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::style {

using composition::Markers;
using composition::Part;

namespace {

// By Placeholder.
constexpr std::array<std::string_view, 18> kSpellings = {
    "",         "${(}",     "${newline}", "${space}",     "${id}",        "${index}",
    "${word}",  "${start}", "${name}",    "${json_name}", "${arguments}", "${parameters}",
    "${items}", "${key}",   "${value}",   "${text}",      "${json}",      "${python}"};
constexpr std::string_view kNextOption = "${|}";
constexpr std::string_view kEndOfGroup = "${)}";
constexpr int kDeepestGroup = 16;

std::string spelling_of(Placeholder placeholder) {
  return std::string(kSpellings[static_cast<std::size_t>(placeholder)]);
}

bool skip(std::string_view& source, std::string_view text) {
  if (!source.starts_with(text)) return false;
  source.remove_prefix(text.size());
  return true;
}

void add_fixed(std::string_view text, const Markers& markers, std::vector<Segment>& segments) {
  while (!text.empty()) {
    const auto [name, token] = markers.first_piece(text);
    Segment& segment = segments.emplace_back(Segment{Placeholder::none, std::string(name), token});
    text.remove_prefix(name.size());
    if (!token) continue;
    segment.is_control = markers.vocabulary().is_control(*token);
    const std::string_view own = markers.vocabulary().token_spelling(*token);
    if (own != name) segment.other_name = own;
  }
}

// The starts of some texts, and whether each is all of its text so far.
using Starts = std::vector<std::pair<std::string, bool>>;

void extend(Starts& starts, Segments segments) {
  constexpr std::size_t kMostStarts = 32;
  for (const Segment& segment : segments) {
    Starts longer;
    for (const auto& [text, is_whole] : starts) {
      spend(1 + text.size() / 64);
      if (!is_whole || segment.placeholder == Placeholder::none) {
        longer.emplace_back(is_whole ? text + segment.text : text, is_whole);
      } else if (segment.options.empty() || !text.empty() || longer.size() > kMostStarts) {
        longer.emplace_back(text, false);
      } else {
        for (const std::vector<Segment>& option : segment.options) {
          Starts own = {{"", true}};
          extend(own, option);
          longer.insert(longer.end(), own.begin(), own.end());
        }
      }
    }
    sort_distinct(longer);
    starts = std::move(longer);
  }
}

}  // namespace

const regular::Expr* Run::language(regular::Store& store) const {
  const regular::Expr* one = store.cached("run", characters, [&] {
    std::vector<regular::CharRange> ranges;
    for (const char32_t c : characters) ranges.push_back({c, c});
    return store.chars(ranges);
  });
  return store.repeat(one, min, max);
}

const Run* run_of(Placeholder placeholder) {
  static constexpr std::string_view kWord =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_.-";
  static constexpr std::array<Run, 4> kRuns = {{{kSpaces, 0, 8},
                                                {kWord.substr(0, 62), 9, 9},
                                                {kWord.substr(0, 10), 1, 9},
                                                {kWord, 1, regular::kUnbounded}}};
  if (placeholder < Placeholder::space || placeholder > Placeholder::word) return nullptr;
  return &kRuns[static_cast<int>(placeholder) - static_cast<int>(Placeholder::space)];
}

Template::Template(std::string_view source, std::string_view role, const Markers& markers,
                   std::initializer_list<Placeholders> required, Placeholders free)
    : title_(std::string("the format's ").append(role) + " " + quote(source)) {
  require_utf8(source);
  segments_ = cut(source, markers, 0);
  if (!source.empty()) fail("has " + std::string(source.substr(0, 4)) + " outside a group");
  const Placeholders* next = required.begin();
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    if (next != required.end() && std::ranges::count(*next, segments_[i].placeholder) != 0) {
      positions_.push_back(i);
      ++next;
    } else {
      check(segments_[i], free);
    }
  }
  if (next != required.end()) fail("lacks " + spelling_of(*next->begin()));
}

// Reads up to the end of the source or of an option.
std::vector<Segment> Template::cut(std::string_view& source, const Markers& markers,
                                   int depth) const {
  if (depth > kDeepestGroup) fail("has groups that nest too deeply");
  std::vector<Segment> segments;
  while (true) {
    spend();
    const std::string_view fixed = source.substr(0, source.find("${"));
    add_fixed(fixed, markers, segments);
    source.remove_prefix(fixed.size());
    if (source.empty() || source.starts_with(kNextOption) || source.starts_with(kEndOfGroup)) {
      return segments;
    }
    const auto* known = std::find_if(kSpellings.begin() + 1, kSpellings.end(),
                                     [&](std::string_view name) { return skip(source, name); });
    if (known == kSpellings.end()) fail("has an unknown placeholder at " + quote(source));
    Segment& segment =
        segments.emplace_back(Segment{static_cast<Placeholder>(known - kSpellings.begin())});
    if (segment.placeholder == Placeholder::newline) {
      segment.options = {{}, {Segment{Placeholder::none, "\n"}}};
    } else if (segment.placeholder == Placeholder::group) {
      do {
        segment.options.push_back(cut(source, markers, depth + 1));
      } while (skip(source, kNextOption));
      if (!skip(source, kEndOfGroup)) fail("has a group with no end");
    }
  }
}

void Template::check(const Segment& segment, Placeholders free) const {
  if (segment.placeholder > Placeholder::space &&
      std::ranges::count(free, segment.placeholder) == 0) {
    fail("cannot have " + spelling_of(segment.placeholder) + " there");
  }
  for (const std::vector<Segment>& option : segment.options) {
    for (const Segment& inner : option) check(inner, free);
  }
}

Segments Template::between(std::size_t requirement) const {
  GUIDEWAY_DCHECK(requirement <= positions_.size());
  const std::size_t first = requirement == 0 ? 0 : positions_[requirement - 1] + 1;
  const std::size_t end =
      requirement < positions_.size() ? positions_[requirement] : segments_.size();
  return segments().subspan(first, end - first);
}

void Template::fail(std::string_view problem) const {
  throw Error(ErrorCode::invalid_argument, (title_ + " ").append(problem));
}

std::string fixed_prefix(Segments segments) {
  std::string text;
  for (const Segment& segment : segments) {
    if (segment.placeholder != Placeholder::none) break;
    text += segment.text;
  }
  return text;
}

std::vector<std::string> openings(Segments segments) {
  Starts starts = {{"", true}};
  extend(starts, segments);
  std::vector<std::string> texts;
  for (auto& start : starts) texts.push_back(std::move(start.first));
  return texts;
}

Segments after_space(Segments segments) {
  while (!segments.empty() && (segments.front().placeholder == Placeholder::space ||
                               segments.front().placeholder == Placeholder::newline)) {
    segments = segments.subspan(1);
  }
  return segments;
}

std::size_t bytes_to_finish(Segments segments) {
  std::size_t bytes = 0;
  for (const Segment& segment : segments) {
    const Run* run = run_of(segment.placeholder);
    std::size_t most = run != nullptr ? run->min : segment.text.size();
    for (const std::vector<Segment>& option : segment.options) {
      most = std::max(most, bytes_to_finish(option));
    }
    bytes += most;
  }
  return bytes;
}

Part part_of(Segments segments, const Filler& fill) {
  std::vector<Part> parts;
  for (const Segment& segment : segments) {
    if (segment.placeholder == Placeholder::none) {
      parts.push_back(segment.token ? composition::marker(*segment.token, segment.text)
                                    : composition::literal(segment.text));
    } else if (const Run* run = run_of(segment.placeholder)) {
      parts.push_back(
          composition::language([run](regular::Store& store) { return run->language(store); }));
    } else if (segment.options.empty()) {
      parts.push_back(fill(segment.placeholder));
    } else {
      std::vector<Part> options;
      for (const std::vector<Segment>& option : segment.options) {
        options.push_back(part_of(option, fill));
      }
      parts.push_back(composition::choice(std::move(options)));
    }
  }
  return composition::sequence(std::move(parts));
}

}  // namespace guideway::style

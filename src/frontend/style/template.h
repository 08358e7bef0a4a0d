#pragma once

// Templates: the texts that describe how a model writes its turn. docs/formats.md gives their
// syntax. One template drives the grammar (part_of() here, and the states of rules.h) and the
// readers (match.h), so that the two agree.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compose/markers.h"

namespace guideway::style {

enum class Placeholder : std::uint8_t {
  none,   // Fixed text, or the name of one token.
  group,  // One of several options.
  newline,
  // Runs of characters.
  space,
  id,
  index,
  word,
  // What the template's user fills in.
  start,
  name,
  json_name,
  arguments,
  parameters,
  items,
  key,
  value,
  text,
  json,
  python,
};

struct Segment {
  Placeholder placeholder;
  std::string text = {};
  std::optional<TokenId> token = {};
  bool is_control = false;
  std::string other_name = {};  // The vocabulary's own name for the token, if that is not `text`.
  std::vector<std::vector<Segment>> options = {};  // Of a group, and of ${newline}.
};
using Segments = std::span<const Segment>;

// What a placeholder for a run of characters stands for.
struct Run {
  std::string_view characters;  // ASCII.
  std::uint32_t min;
  std::uint32_t max;

  const regular::Expr* language(regular::Store& store) const;
};
// Null for any other placeholder.
const Run* run_of(Placeholder placeholder);

inline constexpr std::string_view kSpaces = " \t\n\r";

// A template that has been cut into segments.
class Template {
 public:
  using Placeholders = std::initializer_list<Placeholder>;

  // The source must have one placeholder from each of `required`, in that order and outside any
  // group. Besides those it may have groups, white space and the `free` ones. `role` names it in
  // errors, which are invalid_argument.
  Template(std::string_view source, std::string_view role, const composition::Markers& markers,
           std::initializer_list<Placeholders> required = {}, Placeholders free = {});

  Segments segments() const { return segments_; }

  // The placeholder that was found for an element of `required`.
  Placeholder placeholder(std::size_t requirement) const {
    return segments_[positions_[requirement]].placeholder;
  }

  // The required placeholders cut the template into runs, and this is the run before one of them.
  // In "<think>${text}</think>", between(0) is "<think>" and between(1) is "</think>".
  Segments between(std::size_t requirement) const;

  // All that comes before a required placeholder.
  Segments before(std::size_t requirement) const {
    return segments().first(positions_[requirement]);
  }

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::vector<Segment> cut(std::string_view& source, const composition::Markers& markers,
                           int depth) const;
  void check(const Segment& segment, Placeholders free) const;

  std::string title_;
  std::vector<Segment> segments_;
  std::vector<std::size_t> positions_;  // Of the required placeholders, in segments_.
};

// The fixed text that the segments start with. It may be empty.
std::string fixed_prefix(Segments segments);

// Every text of the segments starts with one of these. An empty one promises nothing.
std::vector<std::string> openings(Segments segments);

// Without any ${space} and ${newline} at the start.
Segments after_space(Segments segments);

// Enough bytes to finish the segments from anywhere, apart from what their user fills in.
std::size_t bytes_to_finish(Segments segments);

// The expression for the segments. `fill` gives that for each placeholder that their user fills in.
using Filler = std::function<composition::Part(Placeholder)>;
composition::Part part_of(Segments segments, const Filler& fill = {});

}  // namespace guideway::style

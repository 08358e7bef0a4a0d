#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compose/markers.h"

namespace guideway::agent {

// What ${space} and ${id} stand for.
inline constexpr std::string_view kSpaces = " \t\n\r";
inline constexpr std::string_view kSpacePattern = R"([ \t\n\r]{0,8})";
inline constexpr std::string_view kIdPattern = "[0-9A-Za-z]{9}";
inline constexpr std::size_t kIdLength = 9;

// A text of a format, cut into segments at its ${placeholders}. It drives both writing and reading.
class Template {
 public:
  enum class Placeholder : std::uint8_t {
    none,  // The segment is fixed text, which is read as marked text.
    space,
    id,
    name,
    json_name,
    arguments,
    parameters,
    key,
    value,
    text,
  };
  struct Segment {
    Placeholder placeholder;
    std::string text = {};
  };
  using Segments = std::span<const Segment>;
  using Placeholders = std::initializer_list<Placeholder>;

  // The source must have one placeholder from each of `required`, in that order, and besides those
  // only placeholders from `free`. `role` names it in errors.
  Template(std::string_view source, std::string_view role,
           std::initializer_list<Placeholders> required, Placeholders free = {Placeholder::space});

  Segments segments() const { return segments_; }

  // The placeholder that was found for an element of `required`.
  Placeholder placeholder(std::size_t requirement) const {
    return segments_[positions_[requirement]].placeholder;
  }

  // The required placeholders cut the template into runs, and this is the run before one of them.
  // In "<think>${text}</think>", between(0) is "<think>" and between(1) is "</think>".
  Segments between(std::size_t requirement) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  void cut(std::string_view source);

  std::string title_;
  std::vector<Segment> segments_;
  std::vector<std::size_t> positions_;  // Of the required placeholders, in segments_.
};

// The fixed text that the segments start with. It may be empty.
std::string fixed_prefix(Template::Segments segments);

// The expression for segments that are fixed text, ${space} or ${id}.
composition::Part part_of(Template::Segments segments, const composition::Markers& markers);

}  // namespace guideway::agent

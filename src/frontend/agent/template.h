#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/agent/markers.h"

namespace guideway::agent {

// What ${space} and ${id} stand for.
inline constexpr std::string_view kSpaces = " \t\n\r";
inline constexpr std::string_view kSpacePattern = R"([ \t\n\r]{0,8})";
inline constexpr std::string_view kIdPattern = "[0-9A-Za-z]{9}";
inline constexpr std::size_t kIdLength = 9;

// A text of a format, cut at its ${placeholders}. It drives both writing and reading.
class Template {
 public:
  enum class Slot : std::uint8_t {
    fixed,  // Marked text.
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
  struct Step {
    Slot slot;
    std::string text = {};
  };
  using Steps = std::span<const Step>;
  using Slots = std::initializer_list<Slot>;

  // The source must have one slot from each of `required`, in that order, and besides those only
  // slots from `free`. `role` names it in errors.
  Template(std::string_view source, std::string_view role, std::initializer_list<Slots> required,
           Slots free = {Slot::space});

  Steps steps() const { return steps_; }

  // The slot that was found for a requirement, and the steps between it and the one before it.
  // between() may also be asked for the steps after the last one.
  Slot slot(std::size_t requirement) const { return steps_[places_[requirement]].slot; }
  Steps between(std::size_t requirement) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  void cut(std::string_view source);

  std::string title_;
  std::vector<Step> steps_;
  std::vector<std::size_t> places_;
};

// The fixed text that the steps start with. It may be empty.
std::string lead_of(Template::Steps steps);

// For steps that are fixed text, ${space} or ${id}.
Part part_of(Template::Steps steps, const Markers& markers);

}  // namespace guideway::agent

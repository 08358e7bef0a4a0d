#pragma once

// How a family of models writes tool calls.
//
// A format is data and not code: a ToolFormat (guideway/agents.h) is a set of templates, which
// docs/formats.md describes. Two interpreters follow them. tools.h makes the grammar of a turn, and
// turn_reader.h takes a turn apart as it arrives. They must agree: every output of the grammar is
// read back with the calls that were written. Format checks what both rely on, and throws
// invalid_argument otherwise. Arguments that are not JSON are the business of style/style.h.
//
// To add a built-in format:
//
//   1. In known_formats.cc, add its templates and a row for them. The C, Python and command-line
//      interfaces look names up there.
//   2. Add its row to the table in docs/agents.md.
//   3. Add its chat template to the list in tests/python/test_chat_templates.py.
//
// What a format must promise. Format checks all but the last.
//
//   - Each call template has ${name} or ${json_name}, and later ${arguments} or ${parameters}.
//   - The ${text} of the reasoning is followed by fixed text, and that of an answer or a preamble
//     by fixed text or by nothing.
//   - Unless the preamble ends with fixed text, calls open as one of the triggers does. That is how
//     free text knows that it is over.
//   - Where several templates match, the longest match is the right one. The reader takes it, and
//     does not come back to try another.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/style/style.h"
#include "guideway/agents.h"

namespace guideway::agent {

// A template with one ${text}, which fixed text follows.
style::Template reasoning_template(std::string_view source, const composition::Markers& markers);

// What free text may not hold.
struct Trigger {
  style::Template text;

  // Whether it counts only before any text but white space.
  bool is_anchored() const {
    return text.segments().front().placeholder == style::Placeholder::start;
  }
  style::Segments segments() const { return text.segments().subspan(is_anchored() ? 1 : 0); }
  bool is_fixed() const;
};

// A ToolFormat whose templates have been read and checked. It is immutable.
class Format {
  Vocabulary vocabulary_;

 public:
  Format(ToolFormat source, const Vocabulary& vocabulary);
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;

  // The fixed texts that the calls may start with, after any white space.
  std::vector<std::string> openings() const;

  const ToolFormat data;
  const composition::Markers markers;
  style::Template begin;
  // Their required placeholders are the name and the arguments.
  std::vector<style::Template> calls;
  style::Template separator;
  style::Template end;
  style::Template answer;
  style::Template preamble;
  std::optional<style::Template> reasoning;
  std::vector<Trigger> triggers;
  std::shared_ptr<const style::Style> parameters;  // Set if some call has ${parameters}.
};

}  // namespace guideway::agent

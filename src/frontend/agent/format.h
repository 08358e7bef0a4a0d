#pragma once

// How a family of models writes tool calls.
//
// A format is data and not code: a ToolFormat (guideway/agents.h) is a set of templates. Two
// interpreters follow them. tools.h makes the grammar of a turn, and turn_reader.h takes a finished
// turn apart. They must agree: every output of the grammar is read back with the calls that were
// written. Format checks what both rely on, and throws invalid_argument otherwise.
//
// For calls such as <<call get_time>>{"zone": "UTC"}<</call>>, the one call template is
// "<<call ${name}>>${arguments}<</call>>" and the one trigger is "<<call ". A tool whose name has
// the text that follows ${name} is then refused. A user can pass such a ToolFormat as it is.
//
// To add a built-in format:
//
//   1. In known_formats.cc, write a function that returns its ToolFormat, and add a row to
//      known_formats(). The C, Python and command-line interfaces look names up there.
//   2. Add its row to the table in docs/agents.md, which also describes each placeholder.
//   3. Test it in tests/agent/tools_test.cc, and against a model's own tokenizer in
//      tests/python/test_agent_models.py.
//
// What a format must promise. Format checks all but the last.
//
//   - Each call template has ${name} or ${json_name}, and later ${arguments} or ${parameters}.
//   - Whatever has no end of its own is followed by fixed text: a bare ${name}, and the ${text} of
//     the reasoning. The ${text} of an answer or a preamble is followed by fixed text or by
//     nothing.
//   - No white space follows ${space}, since the reader takes all that there is.
//   - Unless the preamble ends with fixed text, calls open with one of the triggers. That is how
//     free text knows that it is over.
//   - With ${parameters}, the tags in `parameter` can be told from keys and values.
//   - No call template matches just the start of a call that a later one matches whole. The reader
//     keeps the first that matches, and does not come back to try another.
//
// A format that the placeholders cannot express needs a new one. Add it to Template::Placeholder
// and to kSpellings in template.cc, allow it in the templates that format.cc reads, and teach it to
// both interpreters: part_of() or TurnWriter in tools.cc, and TurnReader. A new syntax for
// arguments is a schema::MemberSyntax, as the one behind schema/tagged.h is.

#include <optional>
#include <string>
#include <vector>

#include "frontend/agent/template.h"
#include "frontend/schema/tagged.h"
#include "guideway/agents.h"

namespace guideway::agent {

// A template with one ${text}, which fixed text follows.
Template reasoning_template(std::string_view source);

// A ToolFormat whose templates have been read and checked. It is immutable, and refers to the
// ToolFormat and the vocabulary, which must outlive it.
struct Format {
  Format(const ToolFormat& source, const Vocabulary& vocabulary);

  // The fixed texts that the calls may start with.
  std::vector<std::string> openings() const;

  const ToolFormat& data;
  composition::Markers markers;
  Template begin;
  std::vector<Template> calls;  // Their required placeholders are the name and the arguments.
  Template separator;
  Template end;
  Template answer;
  Template preamble;
  std::optional<Template> reasoning;
  std::optional<schema::MemberTags> tags;  // Set if some call has ${parameters}.
};

}  // namespace guideway::agent

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/agent/template.h"
#include "frontend/schema/tagged.h"
#include "guideway/agents.h"

namespace guideway::agent {

// A template with one ${text}, which fixed text follows.
Template reasoning_template(std::string_view source);

// A ToolFormat whose templates have been read and checked.
struct Format {
  Format(const ToolFormat& source, const Vocabulary& vocabulary);

  // The fixed texts that the calls may start with.
  std::vector<std::string> openings() const;

  const ToolFormat& data;
  Markers markers;
  Template begin;
  std::vector<Template> calls;  // Their requirements are the name and the arguments.
  Template separator;
  Template end;
  Template answer;
  Template preamble;
  std::optional<Template> reasoning;
  std::optional<schema::MemberTags> tags;
};

}  // namespace guideway::agent

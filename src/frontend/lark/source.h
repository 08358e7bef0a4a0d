#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "frontend/scanner.h"
#include "grammar/workspace.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {

// The text of one grammar, with the grammars that are nested in it.
struct Source {
  explicit Source(std::string_view source) : in(source), text(in.rest()) {}

  frontend::Scanner in;
  std::string_view text;  // What the scanner's offsets count in.
};

// Where something was written.
struct Place {
  // Lists it as not enforced, unless that has been done.
  void note(grammar::Workspace& workspace, std::string_view what) const {
    spend(offset / 64 + workspace.unenforced.size());
    const Location location = locate(source->text, offset);
    std::string reason = "line " + std::to_string(location.line) + ", column " +
                         std::to_string(location.column) + ": " + std::string(what);
    for (const Unenforced& known : workspace.unenforced) {
      if (known.reason == reason) return;
    }
    workspace.unenforced.push_back({"", std::move(reason)});
  }

  const Source* source = nullptr;
  std::size_t offset = 0;
};

}  // namespace guideway::lark

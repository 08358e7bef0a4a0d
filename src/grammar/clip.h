#pragma once

#include <cstdint>
#include <string_view>

#include "regular/store.h"

// Clips: the parts of an output that a grammar names, and that Matcher::captures() returns. They
// have nothing to do with capture.h, where the text changes what may follow.
//
// Masks never see a clip. The first call for captures builds the grammar once more, with
// Workspace::marks_clips set, and only that copy has a mark before and after each clip's text.
// parser/clip_search.h then reads the output again and notes where it passes them.
namespace guideway::grammar {

// What to make of the text that one node matches.
struct Clip {
  std::string_view name = {};  // If empty, the text is not returned.

  // The text may end in a *suffix*, which is left out of it. That is its last `suffix_bytes` bytes,
  // or else its longest ending in `suffix` that has a string of `body` before it, if there is one.
  // A null `body` is any text.
  std::uint32_t suffix_bytes = 0;
  const regular::Expr* suffix = nullptr;
  const regular::Expr* body = nullptr;
  std::string_view suffix_name = {};  // If not empty, the suffix is returned by this name.
  bool hides_suffix = false;          // It is left out of the enclosing clips too.
};

// One end of a clip. See RuleState::clip_mark().
struct ClipMark {
  const Clip* clip;
  std::uint32_t number;  // Of the clip, in the order in which they were made.
  bool opens;
};

}  // namespace guideway::grammar

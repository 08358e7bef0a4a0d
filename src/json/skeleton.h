#pragma once

#include <string_view>

#include "support/metered.h"

namespace guideway::json {

// A JSON text less the bytes that need no parsing, which are most of a schema. The parser is slow
// on every byte, so reading this instead halves the time of a parse.
//
// Each *plain* string, which has only ASCII that needs no escape, is left empty. Whitespace is left
// out where it follows a bracket, a comma, a colon or more whitespace. Neither can change whether
// the text is valid, or the order of the parser's events.
struct Skeleton {
  explicit Skeleton(std::string_view source);

  MeteredVector<char> text;
  // For each string in turn, keys included: its characters in the source if it is plain, and
  // otherwise a view with no data.
  MeteredVector<std::string_view> strings;
};

}  // namespace guideway::json

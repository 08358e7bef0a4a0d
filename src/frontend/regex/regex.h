#pragma once

#include <string_view>

#include "regular/store.h"

namespace guideway::regex {

// The flags that a pattern starts with. It may change them with (?imsx).
struct Flags {
  bool ignore_case = false;  // i
  bool multiline = false;    // m: ^ and $ also match beside a line terminator.
  bool dot_all = false;      // s: a dot also matches a line terminator.
  bool verbose = false;      // x: white space and # comments are skipped.
};

// Patterns are in the dialect of docs/regex.md. A fault throws an Error with its line and column in
// the pattern. A pattern that the store has seen before costs one lookup.

// The strings that the pattern matches from end to end.
const regular::Expr* full_match(regular::Store& store, std::string_view pattern, Flags flags = {});

// The strings in which the pattern matches somewhere, as JSON Schema's `pattern` means it.
const regular::Expr* search(regular::Store& store, std::string_view pattern);

}  // namespace guideway::regex

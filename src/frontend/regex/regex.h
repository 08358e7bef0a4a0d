#pragma once

// Parses a pattern, in the dialect of docs/regex.md, into an expression of a regular::Store. Every
// frontend that has patterns uses it, and compile() is the frontend for a pattern alone.
//
// The parser is recursive descent and builds expressions as it goes, with no syntax tree. Only the
// set of strings matters here, and never which match is found. So captures are dropped, a lazy
// quantifier is the same as a greedy one, and anchors and word boundaries become lookaround. What
// would make the language depend on more than that is refused: backreferences, conditionals, atomic
// groups and possessive quantifiers. A fault throws an Error with its line and column in the
// pattern.
//
// A pattern is about code points, unless it names half of a surrogate pair: see code_units.h.
//
// Results belong to the store, which also remembers each pattern, so one that it has seen before
// costs one lookup. The store does its own locking, and any thread may parse.

#include <string_view>

#include "grammar/workspace.h"
#include "regular/store.h"

namespace guideway::regex {

// The flags that a pattern starts with. It may change them with (?imsx).
struct Flags {
  bool ignore_case = false;  // i
  bool multiline = false;    // m: ^ and $ also match beside a line terminator.
  bool dot_all = false;      // s: a dot also matches a line terminator.
  bool verbose = false;      // x: white space and # comments are skipped.
};

// The strings that the pattern matches from end to end.
const regular::Expr* full_match(regular::Store& store, std::string_view pattern, Flags flags = {});

// The strings in which the pattern matches somewhere, as JSON Schema's `pattern` means it.
const regular::Expr* search(regular::Store& store, std::string_view pattern);

// The frontend for a pattern: one terminal, for the texts that it matches in full.
grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace);

}  // namespace guideway::regex

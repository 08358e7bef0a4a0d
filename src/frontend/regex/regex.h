#pragma once

// Parses a pattern, in the dialect of docs/regex.md, into an expression of a regular::Store. Every
// frontend that has patterns uses it, and compile() is the frontend for a pattern alone.
//
// The parser is recursive descent and builds expressions as it goes. In an expression only the set
// of strings matters, and never which match is found. So captures are dropped, a lazy quantifier is
// the same as a greedy one, and anchors and word boundaries become lookaround. A caller that needs
// more asks for a Pattern. Backreferences, conditionals, atomic groups and possessive quantifiers
// are refused. A fault throws an Error with its line and column in the pattern.
//
// A pattern is about code points, unless it names half of a surrogate pair: see code_units.h.
//
// Results belong to the store, which also remembers each pattern, so one that it has seen before
// costs one lookup. The store does its own locking, and any thread may parse.

#include <string_view>

#include "frontend/regex/flags.h"
#include "frontend/regex/pattern.h"
#include "grammar/workspace.h"
#include "regular/store.h"

namespace guideway::regex {

// The strings that the pattern matches from end to end.
const regular::Expr* full_match(regular::Store& store, std::string_view pattern, Flags flags = {});

// The strings in which the pattern matches somewhere, as JSON Schema's `pattern` means it.
const regular::Expr* search(regular::Store& store, std::string_view pattern);

// The pattern as a tree, without the anchors that it starts and ends with.
const Pattern* parse(Patterns& patterns, std::string_view pattern, Flags flags);

// The frontend for a pattern: the texts that it matches in full. Unless it has lookaround, the name
// of a control token, spelled whole, stands for that token too.
grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace);

}  // namespace guideway::regex

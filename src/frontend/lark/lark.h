#pragma once

// The frontend for Lark grammars, as docs/grammars.md describes them.
//
// It works in two steps, since a terminal or an %ignore may be stated after the rules that it
// affects. parse() (syntax.h) reads the whole source into a tree. Then each terminal becomes a
// regular language, and each rule a node of grammar::Builder. A %json item is compiled by the
// schema frontend and embedded.
//
// Unlike Lark itself, it has no lexer and no rule of longest match: a text is in the language if
// any way of cutting it into terminals parses. So priorities, and all that only shapes Lark's parse
// tree, are read and dropped. Ignored text is allowed after each lexeme and not also before it,
// which gives it one place to be and so adds no ambiguity.
//
// The tree lies in a scratch arena, and nothing that is returned points into it or into the source.
// The states lie in the workspace's arena, and the caller holds the lock of the workspace's
// program.

#include <string_view>

#include "grammar/rule_state.h"
#include "grammar/workspace.h"

namespace guideway::lark {

// The start state of the rule `start` of a Lark grammar, as docs/grammars.md describes it.
grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::lark

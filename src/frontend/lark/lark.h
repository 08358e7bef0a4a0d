#pragma once

// The frontend for Lark grammars, as docs/lark.md describes them. It works in these steps:
//
//   1. parse() (syntax.h) reads the whole source into a tree, since a terminal or an %ignore may be
//      stated after the rules that it affects.
//   2. The rules that `start` reaches become an Outline (outline.h), a grammar over lexemes. A
//      template or a parametric rule is one rule for each use, or else a Machine (machine.h).
//      Ignored text follows each lexeme and does not also precede it, so it has one place to be.
//   3. The outline is multiplied with what a lexer would do (lexer.h), which gives a plain
//      context-free grammar for grammar::Builder.
//
// All of that lies in scratch arenas, and nothing that is returned points into them or into the
// source. The states lie in the workspace's arena, and the caller holds the lock of the workspace's
// program.

#include <string_view>

#include "grammar/rule_state.h"
#include "grammar/workspace.h"

namespace guideway::lark {

// The start state of the rule `start` of a Lark grammar, or of the first grammar of llguidance's
// list in JSON.
grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace);

}  // namespace guideway::lark

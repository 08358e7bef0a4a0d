#pragma once

// The frontend for GBNF, in llama.cpp's dialect and in XGrammar's, as docs/grammars.md describes
// them.
//
// Such a grammar is over characters and has no lexer, so it maps directly onto grammar::Builder.
// One pass of recursive descent calls the builder as it reads, with no syntax tree, and the builder
// decides which parts become terminals. The language is exactly the one written. A feature that is
// not supported is refused by name, and each fault has its line and column.
//
//   source.h        Names, strings and classes, on which the dialects differ.
//   macros.h        Regex(...), TagDispatch(...) and the other macros.
//   rule_options.h  The options in name[...] ::=, which are applied once all rules are read.
//
// Nothing that is returned points into the source. The states lie in the workspace's arena, and the
// caller holds the lock of the workspace's program.

#include <string_view>

#include "grammar/rule_state.h"
#include "grammar/workspace.h"

namespace guideway::ebnf {

// The start state of the rule `root` of a GBNF grammar, as docs/grammars.md describes it.
grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace);

// Whether a grammar is GBNF and not Lark: it has `::=` outside its literals, regexes and comments.
bool is_gbnf(std::string_view source);

}  // namespace guideway::ebnf

#pragma once

// Compiles the lexer away.
//
// What a lexer adds to a grammar is finite: see joints.h. So the strings that it lets through are
// again context-free, and their grammar is the product of the two. That goes to grammar::Builder
// like any other, which drops what cannot be finished. Masks and budgets never hear of a lexer, and
// it can lead to no dead end.
//
// A part is copied only for joints that treat its first lexemes differently, and split only by
// exits that what follows it tells apart. A grammar in which no match could be longer comes out as
// it went in.

#include "frontend/lark/lexicon.h"
#include "frontend/lark/parts.h"
#include "grammar/workspace.h"

namespace guideway::lark {

// The start state. Throws unsatisfiable if the lexer leaves no output.
grammar::RuleState* apply_lexer(const Part& root, Lexicon& lexicon, IdSets& sets,
                                grammar::Workspace& workspace);

// Whether the text of one round of the repeat can keep the next from starting as it otherwise
// could.
bool rounds_interfere(const Part& repeat, Lexicon& lexicon, IdSets& sets,
                      grammar::Workspace& workspace);

}  // namespace guideway::lark

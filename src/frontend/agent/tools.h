#pragma once

// The grammar of a model's turn, for a list of tools and a ToolFormat (format.h):
//
//   turn   = [reasoning] reply
//   reply  = answer | [preamble] calls           as tool_choice allows
//   calls  = begin call (separator call)* end [stop]
//   call   = one of the format's call templates, with a tool's name and that tool's arguments
//
// The answer, the preamble and the reasoning are free text whose markers include the format's
// triggers. A trigger can therefore start only where a valid call does, and a model cannot write
// something that looks like a call and is not one.
//
// These functions only make an expression (compose/expression.h), and touch no workspace and no
// lock. The expression owns the parsed tool list and copies of the options. Each tool's schema is
// compiled when the expression is lowered, and its faults are then reported by their place in the
// tool list.

#include <string_view>

#include "frontend/compose/expression.h"
#include "guideway/agents.h"

namespace guideway::agent {

// A model's whole turn: thinking, free text and calls.
composition::Part tool_turn(std::string_view tools, const ToolFormat& format,
                            const ToolOptions& options, const Vocabulary& vocabulary,
                            const Limits& limits);

// A thinking block, as the options allow or require, and then the answer.
composition::Part after_reasoning(composition::Part answer, const ReasoningOptions& options,
                                  const Vocabulary& vocabulary);

}  // namespace guideway::agent

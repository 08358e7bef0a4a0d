#pragma once

#include "grammar/workspace.h"
#include "index/index.h"
#include "matcher/closures.h"
#include "matcher/parser.h"
#include "matcher/plan.h"

namespace guideway::matcher {

struct PlanningTools {
  Closures& closures;
  index::Index& index;
  grammar::Workspace& workspace;
};

// Each works out which tokens a position allows: the scan from the root for each of its threads,
// then the scan from each exit for whatever may follow there. All need the program's lock.
const Plan* make_plan(const Position& position, const PlanningTools& tools);
const Survey* make_survey(const Position& position, const PlanningTools& tools);

// The tokens that an edge names.
index::TokenSet members_of(const grammar::NamedTokens& tokens, grammar::Workspace& workspace);

}  // namespace guideway::matcher

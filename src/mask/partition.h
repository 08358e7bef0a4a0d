#pragma once

#include <span>
#include <vector>

#include "index/index.h"
#include "mask/edge_reader.h"
#include "mask/mask.h"
#include "parser/parser.h"

namespace guideway::mask {

// The tokens that a state allows without a guess, by the ways in which the parser reads them. A
// token is listed once for each way, and its ways are those of Parser::advance_blindly(), but for
// Planner::may_leave_unlisted().
struct TokenPartition {
  // Tokens that end inside one terminal.
  struct Scan {
    index::TrieCursor start;  // Where in the tokens the item starts to read.
    // If the item's edge guesses at its end, they include the tokens that reach that end.
    index::TokenSet tokens;
    parser::ScanItem item;  // Before their bytes, but with the token counted.
    bool after_capture;     // The tokens pass one on their way to the item.
  };
  // Tokens that an edge names.
  struct Named {
    index::TokenSet tokens;
    parser::Config next;
  };

  std::span<const Scan> scans;
  std::span<const Named> named;
  // The tokens that end inside literals, sorted, and the items that read them.
  std::span<const TokenId> literal_tokens;
  std::span<const parser::ScanItem> literal_items;
  // The items with which some token starts a value or a further item.
  std::span<const parser::ScanItem> openings;
};

// Needs the program's lock.
TokenPartition make_partition(const parser::ParserState& state, parser::Closures& closures,
                              PlanningContext& context);

// An edge that tokens must keep out of.
struct Barrier {
  const grammar::Edge* edge;
  const parser::GssNode* stack;
  bool is_under_way;  // The output is inside it, and a token that ends it may pass.
};

// Overwrites the mask with the tokens that have a way past the barriers. They may include uncertain
// ones. Needs the program's lock.
void write_unbarred(const parser::ParserState& state, std::span<const Barrier> barriers,
                    parser::Closures& closures, PlanningContext& context, Mask mask);

// Tokens that leave a scan's item in one state.
struct TokenGroup {
  parser::ScanItem item;
  index::TokenSet tokens;
};

// Appends the groups of a scan's tokens, as if its item were in the state `terminal` and had no
// exclusions. The groups may hold other tokens too, which the scan leaves out.
void add_groups(index::Index& index, terminal::Store& terminals, const Vocabulary& vocabulary,
                const TokenPartition::Scan& scan, const terminal::DfaState* terminal,
                std::vector<TokenGroup>& groups);

// Appends those of a scan's tokens after which the text may yet be an excluded literal.
void add_excluded_groups(index::Index& index, terminal::Store& terminals,
                         const TokenPartition::Scan& scan, std::vector<TokenGroup>& groups);

}  // namespace guideway::mask

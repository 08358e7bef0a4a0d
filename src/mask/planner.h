#pragma once

#include <span>

#include "grammar/workspace.h"
#include "index/index.h"
#include "mask/edge_reader.h"
#include "mask/mask.h"
#include "mask/partition.h"
#include "mask/row.h"
#include "parser/parser.h"
#include "support/memo.h"
#include "support/mutex.h"

// Masks: which tokens the grammar allows in a parser state.
//
// No token is tried. The index knows, for a terminal state and a cursor in the token trie, which
// tokens end inside the terminal, and where the others run on past its end. So a state's mask is
// the scan from the trie's root for each of its items, and then from each such exit the scan for
// whatever may follow. Literals are walked beside the trie, since they belong to one constraint.
//
// What follows an exit within its rule does not depend on the stack, and is kept as a Summary. So a
// state with a new stack costs one lookup for each frame that a token can close.
//
// Planning has no captured text. It follows the grammar's guesses (grammar/capture.h), and sets
// aside the few tokens that rely on one as *uncertain*. Those are tried singly at each step.
//
// Invariant: the parser accepts every token that a plan writes, after any output that reaches the
// state, and no other token but uncertain ones.
// Memory: plans, partitions and summaries live in the program's arena. The large sets that they
// point to are the index's.
// Lock: the program's, which the Planner takes on a miss. A known plan takes none.
namespace guideway::mask {

// A state's mask, as the pieces that make it up.
struct MaskPlan {
  const index::TokenSetUnion* shared;  // The index's sets, for terminals.
  // The tokens that come from literals, or that the grammar names.
  std::span<const index::TokenSet> own;
  std::span<const TokenId> uncertain;  // Sorted.
  std::span<const TokenId> withheld;   // The reserved tokens that no edge here names.

  // Overwrites the mask with all but the uncertain tokens. The row, if any, is the mask's.
  void write(index::Index& index, Mask mask, Row* row = nullptr) const {
    const std::span<const index::TokenSet> parts = index.unions().parts_to_write(*shared);
    if (row == nullptr) {
      write_union(parts, mask);
    } else {
      row->start_from(index.serial(), parts, mask);
      for (const index::TokenSet& tokens : own) row->note(tokens, mask);
      row->note({nullptr, withheld}, mask);
    }
    for (const index::TokenSet& tokens : own) mask.add(tokens);
    for (const TokenId token : withheld) mask.remove(token);
  }
};

// Plans the masks of one constraint. Any number of threads may use it at once.
class Planner {
 public:
  // `mutex` is the program's lock.
  Planner(grammar::Workspace& workspace, Mutex& mutex, parser::Closures& closures,
          index::Index& index);

  const MaskPlan& plan(const parser::ParserState& state) GUIDEWAY_EXCLUDES(mutex_) {
    const MaskPlan* known = state.plan.load(std::memory_order_acquire);
    return known != nullptr ? *known : add_plan(state);
  }

  // The tokens of the plan's sets, by where they lead. Only budgets and bans need it.
  const TokenPartition& partition(const parser::ParserState& state) GUIDEWAY_EXCLUDES(mutex_);

  // As the function of this name. It keeps no result.
  void write_unbarred(const parser::ParserState& state, std::span<const Barrier> barriers,
                      Mask mask) GUIDEWAY_EXCLUDES(mutex_) {
    const MutexLock lock(mutex_);
    mask::write_unbarred(state, barriers, closures_, context_, mask);
  }

  // Under [a-z]+ "b", the token `ab` may stay in the terminal or go on into "b". The index lists
  // only the first way, since a mask has the token anyway, and so a partition lacks the second.
  // This is a bitmap of the tokens that may have such an unlisted way out of the scan. Null if none
  // does.
  const std::uint32_t* may_leave_unlisted(const TokenPartition::Scan& scan)
      GUIDEWAY_EXCLUDES(mutex_);

 private:
  const MaskPlan& add_plan(const parser::ParserState& state);

  Mutex& mutex_;
  parser::Closures& closures_ GUIDEWAY_GUARDED_BY(mutex_);
  PlanningContext context_ GUIDEWAY_GUARDED_BY(mutex_);
  Memo<const parser::ParserState*, TokenPartition> partitions_;
  Memo<parser::Config, const std::uint32_t*> tokens_that_reach_;
};

}  // namespace guideway::mask

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "completion/search_context.h"
#include "completion/stand_ins.h"
#include "completion/tails.h"
#include "support/memo.h"

namespace guideway::completion {

// The shortest ways from a state to the end of its rule, for any captured text: one for each state
// in which the filter may be left, as far as they matter. None means that the ban leaves no way.
//
// It is Knuth's extension of Dijkstra's search to grammars, over pairs of a rule state and a filter
// state. It never calls a capture. On an edge that guesses it takes the stand-in, and as a last
// resort the edge itself, which makes the result unknown.
class RuleSearch {
 public:
  RuleSearch(const SearchContext& context, StandIns::Realize realize);

  Tails& tails() { return tails_; }

  std::span<const Ending> of(grammar::RuleState* state, const FilterState& filter);

  // Calls visit(ending, next state) for the ways to the end of an item's edge, which reads text or
  // a token. `is_at_start` says that none of it is written.
  template <typename Visit>
  void for_each_tail(const parser::ScanItem& item, const FilterState& filter, bool is_at_start,
                     Visit visit) {
    const grammar::Edge& edge = *item.edge;
    const Text* mark = &kEmptyText;
    if (is_in_doubt(edge)) {
      const StandIns::Result stand_in = stand_ins_.of(item, filter, is_at_start);
      if (stand_in.ending) visit(*stand_in.ending, edge.next);
      if (!stand_in.may_have_others) return;
      mark = &kGuessMark;
    }
    for (const Tails::Tail& tail : tails_.of(item, filter)) {
      if (tail.ending.text->length.bytes > room_in_edge(item)) continue;
      visit(Ending{concat(context_.arena, mark, tail.ending.text), tail.ending.filter},
            after_literal(edge.next, tail.literal));
    }
  }

  // The most bytes that a tail may have. An edge that limits its tokens may need one for each byte.
  // Such an edge can end after any character, so only a ban makes its tails longer than that, and
  // items that are far from the limit are all treated alike.
  static std::uint64_t room_in_edge(const parser::ScanItem& item) {
    constexpr std::uint32_t kFar = 64;
    if (item.edge->max_tokens == 0) return Length::kMostBytes;
    return std::min(item.edge->max_tokens - item.tokens, kFar);
  }

  grammar::RuleState* after_literal(grammar::RuleState* state, std::uint32_t literal) const;

 private:
  class Run;

  static bool is_in_doubt(const grammar::Edge& edge) {
    return edge.guess != nullptr && edge.guess->promise != grammar::Guess::Promise::deferred;
  }

  const SearchContext& context_;
  Tails tails_;
  StandIns stand_ins_;
  Memo<std::pair<grammar::RuleState*, FilterState>, std::span<const Ending>> endings_;
};

}  // namespace guideway::completion

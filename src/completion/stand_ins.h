#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "completion/search_context.h"
#include "completion/tails.h"
#include "support/memo.h"

namespace guideway::completion {

// What can be written on an edge that guesses, whatever the captured text was. This is where the
// promises of grammar/capture.h are cashed.
//
// Say that a set of integers has two items whose text is missing. One of 0, 1 and 2 must still be
// free, so the stand-in for a third item is "0, or else 1, or else 2", and is as long as the
// longest. In general, a `fresh` edge with n values taken gets a choice among its first n + 1. They
// must all leave the filter in one state, so that the same text can follow whichever is picked. The
// choice for n + 1 is that for n and one more value, so a set of any size costs one value for each
// item.
class StandIns {
 public:
  struct Result {
    std::optional<Ending> ending;
    // The edge may also have a way that `ending` does not cover.
    bool may_have_others = true;
  };

  // Finds an exact text of a rule that is clean from a state of the filter and may end there.
  using Realize = std::function<Completion(grammar::RuleState*, const FilterState&)>;

  StandIns(const SearchContext& context, Tails& tails, Realize realize);

  // The item's edge has a guess, and may be a call. `is_at_start` says that none of it is written.
  Result of(const parser::ScanItem& item, const FilterState& filter, bool is_at_start);

 private:
  // The values of one edge from one state of the filter, as far as they have been listed.
  struct ValueList {
    enum class Status : std::uint8_t { open, growing, complete, stuck };
    // The values so far that leave the filter in one state.
    struct Run {
      Ending all;
      std::size_t size;
    };
    // A choice, and how many values had been listed when it was made.
    struct Entry {
      Ending choice;
      std::size_t listed;
    };

    grammar::ValueSet* rest;  // For a call: the values not listed yet.
    Status status = Status::open;
    std::size_t size = 0;
    std::vector<Run> runs = {};
    std::vector<Entry> by_count = {};  // The first choice among each number of values.
  };

  void grow(ValueList& list, const parser::ScanItem& item, const FilterState& filter);
  void add(ValueList& list, const Ending& value);
  FilterState filter_after(const Text& value, const grammar::Edge& call, FilterState filter) const;

  const SearchContext& context_;
  Tails& tails_;
  Realize realize_;
  Memo<std::tuple<grammar::ValueSet*, TerminalSpot, bool>, ValueList*> lists_;
};

}  // namespace guideway::completion

#pragma once

#include <cstdint>
#include <vector>

#include "number/cell.h"
#include "number/set.h"
#include "support/arena.h"

namespace guideway::number {

// Counts the members of a set that a reader can tell apart, which is what uniqueItems needs. One
// Counter takes the members of one sign, from the least in magnitude up: by arithmetic where it
// can, and otherwise one at a time.
class Counter {
 public:
  // How many members can be spelled and told apart, or `cap` if there are more. Plain digits are
  // read exactly, and all else as a double. Where several members read as one double, it may count
  // low.
  static std::uint64_t count(const Set& set, const CellCutter& cutter, std::uint64_t cap);

 private:
  Counter(const CellCutter& cutter, Wide cap) : cutter_(cutter), cap_(cap) {}

  void add(const Range& range, const DivisibilityRule& rule);
  bool cut_rest(const Range& range, const DivisibilityRule& rule);
  Decimal next_double(const Decimal& value);
  void pass(const Decimal& last, bool is_plain);
  bool add_in_bulk(const Cell& cell);
  bool fills_cap(const Cell& cell) const;
  bool add_least_member();
  Decimal least_member(Track track);

  const CellCutter& cutter_;
  Wide cap_;
  Wide count_ = 0;
  Decimal counted_;          // Every member up to here is counted.
  std::vector<Cell> cells_;  // What is left of the range in hand.
  Arena arena_;
};

}  // namespace guideway::number

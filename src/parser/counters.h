#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "parser/items.h"
#include "terminal/store.h"

namespace guideway::parser {

// What one output has banked for each item of its state, in the same order, less any last zeros.
using Bank = std::vector<std::uint32_t>;

// Keeps the counts of edges outside the automaton, so that a long output revisits its states.
//
// A scan item that may read 5,000 more characters, or tokens, would be a new state at each step. So
// it is *pinned*: it keeps only enough of its count for any one token and then a shortest
// completion, and the output *banks* the rest. Each step draws on the bank to fill the count up
// again, until the bank is empty and the count runs down in the usual way.
//
// A pinned item is an item of the grammar like any other, which allows no more than the real one.
// So masks and completions need know nothing of the bank.
class Counters {
 public:
  // With `pins_characters`, the counts inside terminals are pinned too. That is exact only if a
  // shortest completion is always as good as any, which under a ban it is not.
  Counters(terminal::Store& terminals, std::uint32_t max_token_bytes, bool pins_characters)
      : terminals_(terminals),
        period_(max_token_bytes),
        pinned_characters_(pins_characters ? regular::kNearCount + period_ + 1
                                           : regular::kUnbounded - 1) {}

  // Items must be pinned again after at most so many bytes.
  std::uint32_t period() const { return period_; }

  // False only if pin() would do nothing.
  bool may_pin(const ScanItem& item) const {
    if (item.terminal == nullptr) return false;
    const std::uint32_t count = item.terminal->far_count();
    return item.banked != 0 || item.edge->max_tokens != 0 ||
           (count > pinned_characters_ && count != regular::kUnbounded);
  }
  // Moves counts between each item and its bank. Of items that then differ only in their banks, it
  // keeps the richest, which has the strings of all. The result is sorted.
  void pin(std::vector<ScanItem>& items) const;

 private:
  void pin_characters(ScanItem& item) const;

  terminal::Store& terminals_;
  std::uint32_t period_;
  std::uint32_t pinned_characters_;
};

}  // namespace guideway::parser

#include "parser/counters.h"

#include <algorithm>

#include "support/check.h"

namespace guideway::parser {
namespace {

// More than a search counts on (completion::RuleSearch::room_in_edge) after a token and a bridge.
constexpr std::uint32_t kPinnedTokens = 96;

void pin_tokens(ScanItem& item) {
  const std::uint32_t left = item.edge->max_tokens - item.tokens + item.banked;
  item.banked = left - std::min(left, kPinnedTokens);
  item.tokens = item.edge->max_tokens - (left - item.banked);
}

bool differ_only_in_banks(ScanItem a, const ScanItem& b) {
  a.banked = b.banked;
  return a == b;
}

}  // namespace

void Counters::pin(std::vector<ScanItem>& items) const {
  for (ScanItem& item : items) {
    if (may_pin(item)) item.edge->max_tokens != 0 ? pin_tokens(item) : pin_characters(item);
  }
  if (items.size() == 1) return;
  std::ranges::sort(items);
  items.erase(items.begin(),
              std::unique(items.rbegin(), items.rend(), differ_only_in_banks).base());
}

void Counters::pin_characters(ScanItem& item) const {
  const std::uint32_t count = item.terminal->far_count();
  if (count == regular::kUnbounded) {
    item.banked = 0;  // The text has gone past the repeat.
    return;
  }
  if (count == 0) throw_failed_check("a pinned count stays far", __FILE__, __LINE__);
  // A way out of the exclusions may be longer than a shortest completion.
  if (item.banked == 0 &&
      (item.cursor.at || !terminals_.expressions().ends_within_near_count(item.terminal->expr()))) {
    return;
  }
  const std::uint32_t left = count + item.banked;
  item.banked = left - std::min(left, pinned_characters_);
  item.terminal = terminals_.with_far_count(item.terminal, left - item.banked);
}

}  // namespace guideway::parser

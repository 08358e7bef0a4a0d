#pragma once

#include <algorithm>
#include <vector>

namespace guideway {

// Whether each item is greater than the one before.
template <typename Range>
bool is_sorted_distinct(const Range& items) {
  const auto out_of_order = [](const auto& a, const auto& b) { return !(a < b); };
  return std::adjacent_find(items.begin(), items.end(), out_of_order) == items.end();
}

// Sorts the items, and drops the repeats.
template <typename T>
void sort_distinct(std::vector<T>& items) {
  if (items.size() < 2) return;
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace guideway

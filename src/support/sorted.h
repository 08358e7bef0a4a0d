#pragma once

#include <algorithm>
#include <vector>

namespace guideway {

template <typename T>
void sort_distinct(std::vector<T>& items) {
  if (items.size() < 2) return;
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace guideway

#pragma once

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

namespace guideway::composition {

// A set of texts that answers questions about prefixes by binary search. The texts must outlive it.
class PrefixSet {
 public:
  explicit PrefixSet(std::vector<std::string_view> texts) : all_(std::move(texts)) {
    std::ranges::sort(all_);
    for (const std::string_view text : all_) {
      if (shortest_.empty() || !text.starts_with(shortest_.back())) shortest_.push_back(text);
    }
  }

  // Whether `text` starts with one of them.
  bool has_prefix_of(std::string_view text) const {
    const auto after = std::ranges::upper_bound(shortest_, text);
    return after != shortest_.begin() && text.starts_with(*std::prev(after));
  }

  // Whether one of them starts with `text`.
  bool has_extension_of(std::string_view text) const {
    const auto next = std::ranges::lower_bound(all_, text);
    return next != all_.end() && next->starts_with(text);
  }

 private:
  std::vector<std::string_view> all_;
  std::vector<std::string_view> shortest_;  // Those that do not start with another.
};

}  // namespace guideway::composition

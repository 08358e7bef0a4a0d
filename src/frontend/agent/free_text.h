#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "regular/store.h"

namespace guideway::agent {

// The languages of text in which none of some markers starts.
class Unmarked {
 public:
  // The markers are UTF-8 and not empty, and outlive this object.
  Unmarked(regular::Store& store, std::vector<std::string_view> markers);

  // The text that holds no marker. It is the same expression for the same set of markers.
  const regular::Expr* alone() const { return alone_; }

  // The same, less the texts that end with the start of a marker which one of the leads could
  // complete. An empty lead stands for any text.
  const regular::Expr* before(std::span<const std::string_view> leads) const;

  // Whether each text that before(leads) leaves out ends inside one of the leads. Such a text can
  // be finished even if it may grow no longer.
  bool overlaps_only_leads(std::span<const std::string_view> leads) const;

 private:
  // The starts of the markers that a lead could complete.
  std::vector<std::string_view> overlaps(std::span<const std::string_view> markers,
                                         std::span<const std::string_view> leads) const;

  regular::Store& store_;
  std::vector<std::string_view> markers_;  // Sorted.
  const regular::Expr* alone_;
};

}  // namespace guideway::agent

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "regular/store.h"

namespace guideway::composition {

// The regular languages of free text, for one set of markers. Each is one terminal that depends
// only on the markers and on what follows, so all the requests of a format share its index entries.
class FreeTextLanguage {
 public:
  // The markers are UTF-8 and not empty, and outlive this object.
  FreeTextLanguage(regular::Store& store, std::vector<std::string_view> markers);

  // The text that holds no marker. It is the same expression for the same set of markers.
  const regular::Expr* alone() const { return alone_; }

  // The text that may come before something that starts with one of the prefixes. It leaves out the
  // texts that end with the start of a marker which could then be completed. An empty prefix stands
  // for any text.
  const regular::Expr* before(std::span<const std::string_view> prefixes) const;

  // Whether each text that before(prefixes) leaves out ends with the start of one of the prefixes.
  // Free text with a token limit needs that: when the limit is reached in such a text, the output
  // can go on by reading that ending as the start of the exit.
  bool overlaps_only_prefixes(std::span<const std::string_view> prefixes) const;

 private:
  // The starts of the markers that a prefix could complete.
  std::vector<std::string_view> overlaps(std::span<const std::string_view> markers,
                                         std::span<const std::string_view> prefixes) const;

  regular::Store& store_;
  std::vector<std::string_view> markers_;  // Sorted.
  const regular::Expr* alone_;
};

}  // namespace guideway::composition

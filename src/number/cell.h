#pragma once

#include <optional>
#include <vector>

#include "number/decimal.h"
#include "number/divisibility.h"
#include "number/spelling_limits.h"
#include "number/track.h"

namespace guideway::number {

// A range of positive values, with both ends included, and the multiples in it that can be spelled.
struct Cell {
  const Multiples* multiples = nullptr;
  Decimal low;
  Decimal high;
  // Unless they are plain integers: how many digits a spelling may have, and how many are precise.
  int digits = 0;
  int precise_digits = 0;

  // Appends the live tracks that spell the cell, by rising magnitude for each kind.
  void add_tracks(std::vector<Track>& tracks) const;
};

// Narrows ranges to what the limits on spelling allow.
class CellCutter {
 public:
  CellCutter(const SpellingLimits& limits, Arena& arena);

  // What may be spelled of the multiples in a range of positive values. Bounds that had to be moved
  // are kept in `arena`.
  std::optional<Cell> cut(const Range& range, const Multiples& multiples, Arena& arena) const;

 private:
  std::optional<Cell> cut_plain(Range range, const Multiples& multiples, Arena& arena) const;
  std::optional<Cell> cut_general(Range range, const Multiples& multiples, Arena& arena) const;

  SpellingLimits limits_;
  Decimal smallest_;
  Decimal largest_;
  std::string_view nines_;
};

// Whether any of the multiples lies in a range that is more than a point, whatever its spelling.
// Says yes if finding out would take thousands of digits.
bool may_have_member(const Range& range, const Multiples& multiples, Arena& arena);

}  // namespace guideway::number

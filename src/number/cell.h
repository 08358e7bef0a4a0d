#pragma once

#include <optional>
#include <vector>

#include "number/decimal.h"
#include "number/rule.h"
#include "number/spelling_limits.h"
#include "number/track.h"

namespace guideway::number {

// The members of a term from `low` to `high`, which are positive and included.
struct Cell {
  const Term* term = nullptr;
  Decimal low;
  Decimal high;
  // Unless the term is plain: how many digits a spelling may have, and how many are precise.
  int digits = 0;
  int precise_digits = 0;

  // Appends the live tracks that spell the cell, by rising magnitude for each kind.
  void add_tracks(std::vector<Track>& tracks) const;
};

// Applies the limits on spelling.
class CellCutter {
 public:
  CellCutter(const SpellingLimits& limits, Arena& arena);

  // What may be spelled of a term within a range of positive values. Bounds that had to be moved
  // are kept in `arena`.
  std::optional<Cell> cut(const Range& range, const Term& term, Arena& arena) const;

 private:
  std::optional<Cell> cut_plain(Range range, const Term& term, Arena& arena) const;
  std::optional<Cell> cut_general(Range range, const Term& term, Arena& arena) const;

  SpellingLimits limits_;
  Decimal smallest_;
  Decimal largest_;
  std::string_view nines_;
};

// Whether a term has a value in a range that is more than a point, whatever its spelling. Says yes
// if finding out would take thousands of digits.
bool may_have_member(const Range& range, const Term& term, Arena& arena);

}  // namespace guideway::number

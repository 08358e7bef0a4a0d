#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regular/char_set.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::regular {

// Sorts and merges ranges, and removes whatever is not a scalar value.
void normalize(std::vector<CharRange>& ranges);

// The scalar values outside normalized ranges.
std::vector<CharRange> invert(std::span<const CharRange> ranges);

// Interns character sets and remembers operations on them, so that a set of many ranges costs no
// more than a small one the second time. Its owner serialises the calls.
class CharSets {
 public:
  using List = std::span<const CharSet* const>;

  // Characters that belong to the same sets of a list.
  struct Cell {
    const CharSet* chars;
    std::span<const std::uint32_t> members;  // Positions in the list.
  };

  explicit CharSets(Arena& arena) : arena_(arena), sets_(arena), lists_(arena) {}

  // The ranges must be normalized.
  const CharSet* intern(std::span<const CharRange> ranges);

  const CharSet* unite(List sets);

  // The coarsest cells that make up each of the sets.
  std::span<const Cell> partition(List sets);

  // True only if no character is in two of the sets. Looks at no ranges, so may miss a case.
  static bool plainly_disjoint(List sets);

 private:
  struct Results {
    List sets;
    const CharSet* united = nullptr;
    std::span<const Cell> cells = {};
  };

  Results& results_for(List sets);
  std::span<const Cell> refine(List sets);

  Arena& arena_;
  InternTable<const CharSet> sets_;
  InternTable<Results> lists_;
};

}  // namespace guideway::regular

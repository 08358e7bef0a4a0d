#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regular/char_set.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/memo.h"

namespace guideway::regular {

// Sorts and merges ranges, and removes whatever is not a scalar value.
void normalize(std::vector<CharRange>& ranges);

// The scalar values outside normalized ranges.
std::vector<CharRange> invert(std::span<const CharRange> ranges);

// How many characters are in both sets.
std::uint32_t count_common(const CharSet& a, const CharSet& b);

// Interns character sets and remembers operations on them, so that a set of many ranges costs no
// more than a small one the second time. Its owner serialises the calls.
class CharSets {
 public:
  using List = std::span<const CharSet* const>;

  // All the characters that are in some sets of a list, and in none of the others.
  struct Minterm {
    const CharSet* chars;
    std::span<const std::uint32_t> members;  // The indices in the list of the sets that it is in.
  };

  explicit CharSets(Arena& arena) : arena_(arena) {}

  // The ranges must be normalized.
  const CharSet* intern(std::span<const CharRange> ranges);

  const CharSet* unite(List sets);

  // The fewest disjoint sets of which each of these sets is a union.
  std::span<const Minterm> partition(List sets);

  // True only if no character is in two of the sets. Looks at no ranges, so may miss a case.
  static bool plainly_disjoint(List sets);

 private:
  std::span<const Minterm> find_minterms(List sets);

  Arena& arena_;
  InternTable<const CharSet> sets_{arena_};
  Memo<SpanKey<const CharSet*>, const CharSet*> unions_{arena_};
  Memo<SpanKey<const CharSet*>, std::span<const Minterm>> partitions_{arena_};
};

}  // namespace guideway::regular

#include "regular/char_sets.h"

#include <algorithm>
#include <utility>

#include "support/check.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

constexpr char32_t kBeforeSurrogates = 0xD7FF;
constexpr char32_t kAfterSurrogates = 0xE000;

std::array<std::uint64_t, 2> ascii_bits(std::span<const CharRange> ranges) {
  std::array<std::uint64_t, 2> bits{};
  for (const CharRange& range : ranges) {
    if (range.first >= 128) break;
    for (char32_t word = range.first / 64; word < 2 && word <= range.last / 64; ++word) {
      const char32_t low = std::max<char32_t>(range.first, word * 64) % 64;
      const char32_t high = std::min<char32_t>(range.last, word * 64 + 63) % 64;
      bits[word] |= (~std::uint64_t{0} << low) & (~std::uint64_t{0} >> (63 - high));
    }
  }
  return bits;
}

// Every code point at which one of the sets starts or stops, in order.
std::vector<char32_t> boundaries(CharSets::List sets) {
  std::size_t range_count = 0;
  for (const CharSet* set : sets) range_count += set->ranges.size();
  spend(range_count);
  std::vector<char32_t> cuts;
  cuts.reserve(2 * range_count);
  for (const CharSet* set : sets) {
    for (const CharRange& range : set->ranges) {
      cuts.push_back(range.first);
      cuts.push_back(range.last + 1);
    }
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

// Whether normalize() would leave the ranges as they are.
bool is_normalized(std::span<const CharRange> ranges) {
  char32_t least = 0;
  return std::ranges::all_of(ranges, [&](CharRange range) {
    const bool is_scalar = range.last <= kBeforeSurrogates ||
                           (range.first >= kAfterSurrogates && range.last <= kMaxCodePoint);
    return is_scalar && std::exchange(least, range.last + 2) <= range.first &&
           range.first <= range.last;
  });
}

// A minterm in the making: the part of its parent that lies in one more set. Minterm 0 lies in
// none.
struct PendingMinterm {
  std::uint32_t parent;
  std::uint32_t set;
  std::uint32_t newest_child;
};

}  // namespace

void normalize(std::vector<CharRange>& ranges) {
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    CharRange& range = ranges[i];
    range.last = std::min(range.last, kMaxCodePoint);
    if (is_surrogate(range.first)) range.first = kAfterSurrogates;
    if (range.first > kBeforeSurrogates || range.last <= kBeforeSurrogates) continue;
    const char32_t last = std::exchange(range.last, kBeforeSurrogates);
    ranges.push_back({kAfterSurrogates, last});
  }
  std::ranges::sort(ranges, {}, &CharRange::first);
  std::size_t kept = 0;
  for (const CharRange range : ranges) {
    if (range.first > range.last) continue;
    if (kept > 0 && range.first <= ranges[kept - 1].last + 1) {
      ranges[kept - 1].last = std::max(ranges[kept - 1].last, range.last);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

std::vector<CharRange> invert(std::span<const CharRange> ranges) {
  std::vector<CharRange> gaps;
  gaps.reserve(ranges.size() + 2);
  char32_t next = 0;
  for (const CharRange& range : ranges) {
    if (range.first > next) gaps.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  gaps.push_back({next, kMaxCodePoint});
  normalize(gaps);
  return gaps;
}

std::uint32_t count_common(const CharSet& a, const CharSet& b) {
  std::uint32_t count = 0;
  std::size_t steps = 0;
  for (auto x = a.ranges.begin(), y = b.ranges.begin(); x != a.ranges.end() && y != b.ranges.end();
       ++steps) {
    const char32_t first = std::max(x->first, y->first);
    const char32_t last = std::min(x->last, y->last);
    if (first <= last) count += last - first + 1;
    ++(x->last < y->last ? x : y);
  }
  spend(steps / 16);
  return count;
}

const CharSet* CharSets::intern(std::span<const CharRange> ranges) {
  GUIDEWAY_DCHECK(is_normalized(ranges));
  std::uint64_t hash = hash_of(ranges.size());
  for (const CharRange& range : ranges) {
    hash = hash_mix(hash, std::uint64_t{range.first} << 21 | range.last);
  }
  return sets_.intern(
      hash, [&](const CharSet& set) { return std::ranges::equal(set.ranges, ranges); },
      [&] { return arena_.make<CharSet>(arena_.copy(ranges), ascii_bits(ranges), hash); });
}

const CharSet* CharSets::unite(List sets) {
  if (sets.size() == 1) return sets[0];
  return unions_.get({sets}, [&] {
    std::vector<CharRange> ranges;
    ranges.reserve(4 * sets.size());
    for (const CharSet* set : sets) {
      spend(set->ranges.size());
      ranges.insert(ranges.end(), set->ranges.begin(), set->ranges.end());
    }
    normalize(ranges);
    return intern(ranges);
  });
}

std::span<const CharSets::Minterm> CharSets::partition(List sets) {
  return partitions_.get({sets}, [&] { return find_minterms(sets); });
}

bool CharSets::plainly_disjoint(List sets) {
  std::array<std::uint64_t, 2> seen{};
  bool seen_beyond_ascii = false;
  for (const CharSet* set : sets) {
    if (((seen[0] & set->ascii[0]) | (seen[1] & set->ascii[1])) != 0) return false;
    if (set->ranges.back().last >= 128 && std::exchange(seen_beyond_ascii, true)) return false;
    seen = {seen[0] | set->ascii[0], seen[1] | set->ascii[1]};
  }
  return true;
}

// Partition refinement. The boundaries cut the code points into pieces, which all start in minterm
// 0. Each set in turn moves its pieces from their minterm to a new child of that minterm.
std::span<const CharSets::Minterm> CharSets::find_minterms(List sets) {
  const std::vector<char32_t> cuts = boundaries(sets);
  std::vector<PendingMinterm> pending(1);
  pending.reserve(4 * sets.size());
  // The minterm of the characters from each cut to the next, and the index of that cut.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pieces(cuts.size());
  for (std::uint32_t i = 0; i < pieces.size(); ++i) pieces[i].second = i;

  for (std::uint32_t set = 0; set < sets.size(); ++set) {
    const std::size_t first_new = pending.size();
    for (const CharRange& range : sets[set]->ranges) {
      auto cut = std::ranges::lower_bound(cuts, range.first);
      for (; *cut <= range.last; ++cut) {
        spend();
        std::uint32_t& minterm = pieces[cut - cuts.begin()].first;
        if (pending[minterm].newest_child < first_new) {
          pending[minterm].newest_child = static_cast<std::uint32_t>(pending.size());
          pending.push_back({minterm, set, 0});
        }
        minterm = pending[minterm].newest_child;
      }
    }
  }

  std::ranges::sort(pieces);
  std::vector<Minterm> minterms;
  std::vector<CharRange> ranges;
  std::vector<std::uint32_t> members;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto [minterm, cut] = pieces[i];
    if (minterm == 0) continue;
    ranges.push_back({cuts[cut], cuts[cut + 1] - 1});
    if (i + 1 < pieces.size() && pieces[i + 1].first == minterm) continue;
    for (std::uint32_t at = minterm; at != 0; at = pending[at].parent) {
      members.push_back(pending[at].set);
    }
    minterms.push_back({intern(ranges), arena_.copy(members)});
    ranges.clear();
    members.clear();
  }
  return arena_.copy(minterms);
}

}  // namespace guideway::regular

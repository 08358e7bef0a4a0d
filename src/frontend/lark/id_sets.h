#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "support/arena.h"
#include "support/flat_set.h"
#include "support/memo.h"
#include "support/metered.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::lark {

// A set of numbers, itself known by a number. Equal sets have the same one.
enum class IdSet : std::uint32_t { none };

// Interns sets, and remembers unions and intersections.
class IdSets {
 public:
  IdSets() { sets_.insert({}); }

  // Sorted. The span lasts as long as this object.
  std::span<const std::uint32_t> operator[](IdSet set) const {
    return sets_[static_cast<std::uint32_t>(set)].items;
  }

  bool has(IdSet set, std::uint32_t id) const {
    return std::ranges::binary_search((*this)[set], id);
  }

  // The ids may come in any order, and repeat.
  IdSet of(std::vector<std::uint32_t> ids) {
    if (ids.empty()) return IdSet::none;
    spend(1 + ids.size() / 4);
    if (!is_sorted_distinct(ids)) sort_distinct(ids);
    const std::optional<std::uint32_t> known = sets_.find({ids});
    return IdSet{known ? *known : sets_.number({arena_.copy(ids)}).first};
  }

  void append(IdSet set, std::vector<std::uint32_t>& ids) const {
    ids.insert(ids.end(), (*this)[set].begin(), (*this)[set].end());
  }

  IdSet either(IdSet a, IdSet b) {
    if (a == b || a == IdSet::none || b == IdSet::none) return std::max(a, b);
    return remembered(a, b, true, [](auto few, auto many, std::vector<std::uint32_t>& ids) {
      std::set_union(few.begin(), few.end(), many.begin(), many.end(), std::back_inserter(ids));
    });
  }

  IdSet both(IdSet a, IdSet b) {
    if (a == b || a == IdSet::none || b == IdSet::none) return std::min(a, b);
    return remembered(a, b, false, [](auto few, auto many, std::vector<std::uint32_t>& ids) {
      spend(few.size() / 4);
      for (const std::uint32_t id : few) {
        if (std::ranges::binary_search(many, id)) ids.push_back(id);
      }
    });
  }

 private:
  template <typename Combine>
  IdSet remembered(IdSet a, IdSet b, bool is_union, Combine&& combine) {
    spend();
    const auto [number, is_new] =
        operations_.number({static_cast<std::uint64_t>(std::min(a, b)) << 32 |
                                static_cast<std::uint64_t>(std::max(a, b)),
                            std::uint64_t{is_union}});
    if (!is_new) return results_[number];
    if ((*this)[a].size() > (*this)[b].size()) std::swap(a, b);
    std::vector<std::uint32_t> ids;
    ids.reserve((*this)[a].size() + (is_union ? (*this)[b].size() : 0));
    combine((*this)[a], (*this)[b], ids);
    return results_.emplace_back(of(std::move(ids)));
  }

  Arena arena_;
  FlatSet<SpanKey<std::uint32_t>> sets_;
  FlatSet<Ids<2>> operations_;
  MeteredVector<IdSet> results_;  // By the numbers of the operations.
};

}  // namespace guideway::lark

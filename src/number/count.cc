#include "number/count.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "support/work.h"

namespace guideway::number {
namespace {

// A positive value in units of 10^place, rounded down. It must fit.
Wide in_units(const Decimal& value, std::int64_t place) {
  Wide units = 0;
  for (std::int64_t i = 0; i < value.magnitude - place; ++i) {
    units = units * 10 + (i < std::ssize(value.digits) ? value.digits[i] - '0' : 0);
  }
  return units;
}

// How many multiples of a step lie from `low` to `high`.
Wide multiples_between(const Decimal& low, const Decimal& high, const Step& step) {
  if (low > high) return 0;
  return in_units(high, step.exponent) / step.significand -
         in_units(low, step.exponent) / step.significand + (step.divides(low) ? 1 : 0);
}

// At least this many multiples of `grid` in a range are not excluded. Exact for one exclusion.
Wide least_count(const Decimal& low, const Decimal& high, const Step& grid, const Term& term) {
  Wide count = multiples_between(low, high, grid);
  for (const Step& hole : term.excluded) {
    count -= std::min(count, multiples_between(low, high, least_common_multiple(grid, hole)));
  }
  return count;
}

Decimal power_of_ten(std::int64_t exponent) { return {"1", exponent + 1}; }

// Members of up to this many significant digits can be spelled and told apart, and fit a Wide, if
// they lie at least `stride` apart in their last place.
std::int64_t distinct_digits(const Cell& cell, std::uint64_t stride) {
  constexpr std::int64_t kWideDigits = 38;
  if (cell.term->is_plain()) return kWideDigits;
  int digits = std::numeric_limits<double>::digits10;
  for (; stride >= 10; stride /= 10) ++digits;
  return std::min(cell.precise_digits, digits);
}

// Counts the positive members of one side of a set, from the least up.
class Counter {
 public:
  Counter(const CellCutter& cutter, Wide cap) : cutter_(cutter), cap_(cap) {}

  Wide count() const { return std::min(count_, cap_); }

  void add(const Range& range, const Rule& rule) {
    while (count_ < cap_ && cut_rest(range, rule)) {
      if (std::ranges::any_of(cells_, [&](const Cell& cell) { return fills_cap(cell); })) {
        count_ = cap_;
        return;
      }
      if (cells_.size() == 1 && add_in_bulk(cells_.front())) continue;
      if (!add_least_member()) return;
    }
  }

 private:
  // Fills cells_ with what is not counted yet, and says whether there is any.
  bool cut_rest(const Range& range, const Rule& rule) {
    cells_.clear();
    for (const Term* term : rule.terms) {
      spend();
      std::optional<Cell> cell = cutter_.cut(range, *term, arena_);
      if (!cell || counted_ >= cell->high) continue;
      if (term->is_plain()) {
        if (counted_ >= cell->low) cell->low = round_up(counted_, true, arena_);
      } else if (to_double(counted_) >= to_double(cell->low)) {
        cell->low = next_double(counted_);
      }
      if (cell->low <= cell->high) cells_.push_back(*cell);
    }
    return !cells_.empty();
  }

  Decimal next_double(const Decimal& value) {
    return from_double(std::nextafter(to_double(value), std::numeric_limits<double>::infinity()),
                       arena_);
  }

  // Notes that everything up to `last` is counted.
  void pass(const Decimal& last, bool is_plain) {
    counted_ = is_plain ? last : std::max(last, from_double(to_double(last), arena_));
  }

  // Counts a cell, or a first part of it, by arithmetic if there is a way.
  bool add_in_bulk(const Cell& cell) {
    const Term& term = *cell.term;
    if (term.is_everything() && cell.digits >= std::numeric_limits<double>::max_digits10) {
      count_ += std::bit_cast<std::uint64_t>(to_double(cell.high)) -
                std::bit_cast<std::uint64_t>(to_double(cell.low)) + 1;
      pass(cell.high, false);
      return true;
    }
    if (!term.step || term.excluded.size() > 1 || !is_normal(cell.low)) return false;
    const Decimal last =
        std::min(cell.high,
                 power_of_ten(term.step->exponent + distinct_digits(cell, term.step->significand)));
    if (cell.low > last) return false;
    count_ += least_count(cell.low, last, *term.step, term);
    pass(last, term.is_plain());
    return true;
  }

  // Whether the members that have only distinct digits are enough to reach the cap.
  bool fills_cap(const Cell& cell) const {
    const Term& term = *cell.term;
    const std::int64_t digits = distinct_digits(
        cell, term.step ? term.step->stride_at(term.step->exponent + kFarPlace) : 1);
    const std::int64_t place = std::min(cell.high.magnitude - digits, term.finest_excluded - 1);
    const Step unit{1, place};
    const Decimal first = std::max(cell.low, power_of_ten(place));
    const Decimal last = std::min(cell.high, power_of_ten(place + digits));
    const Step grid = term.step ? least_common_multiple(*term.step, unit) : unit;
    return is_normal(first) && count_ + least_count(first, last, grid, term) >= cap_;
  }

  // Whether doubles have their full precision from here up.
  static bool is_normal(const Decimal& value) {
    return value.magnitude > std::numeric_limits<double>::min_exponent10;
  }

  bool add_least_member() {
    std::optional<Decimal> least;
    bool is_plain = false;
    for (const Cell& cell : cells_) {
      std::vector<Track> tracks;
      cell.add_tracks(tracks);
      for (const Track& track : tracks) {
        if (least && least->magnitude < track.least_place) continue;
        const Decimal member = least_member(track);
        if (least && *least <= member) continue;
        least = member;
        is_plain = cell.term->is_plain();
      }
    }
    if (!least) return false;
    ++count_;
    pass(*least, is_plain);
    return true;
  }

  // For a live track that has had no digit.
  Decimal least_member(Track track) {
    for (track.most_place = track.least_place; !track.is_live(); ++track.least_place) {
      spend();
      ++track.most_place;
    }
    const std::int64_t magnitude = track.least_place;
    std::string digits;
    while (track.completions().is_empty()) {
      spend(4);
      int digit = 0;
      Track next = track;
      for (; !next.advance(digit); ++digit) next = track;
      track = next;
      digits += static_cast<char>('0' + digit);
    }
    digits.erase(digits.find_last_not_of('0') + 1);
    return {arena_.copy_text(digits), magnitude};
  }

  const CellCutter& cutter_;
  Wide cap_;
  Wide count_ = 0;
  Decimal counted_;
  std::vector<Cell> cells_;
  Arena arena_;
};

}  // namespace

std::uint64_t count_members(const Set& set, const CellCutter& cutter, std::uint64_t cap) {
  const std::size_t size = set.pieces.size();
  spend(size);
  std::uint64_t count = 0;
  for (const bool negative : {false, true}) {
    Counter counter(cutter, cap - count);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t index = negative ? size - 1 - i : i;
      counter.add(range_of(set.pieces, index).side(negative), *set.pieces[index].rule);
    }
    count += static_cast<std::uint64_t>(counter.count());
  }
  const auto has_zero = [](const Term* term) { return term->contains({}); };
  return count < cap && std::ranges::any_of(set.rule_at({}).terms, has_zero) ? count + 1 : count;
}

}  // namespace guideway::number

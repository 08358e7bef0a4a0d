#include "number/counter.h"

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
Wide least_count(const Decimal& low, const Decimal& high, const Step& grid,
                 const Multiples& multiples) {
  Wide count = multiples_between(low, high, grid);
  for (const Step& divisor : multiples.excluded) {
    count -= std::min(count, multiples_between(low, high, least_common_multiple(grid, divisor)));
  }
  return count;
}

Decimal power_of_ten(std::int64_t exponent) { return {"1", exponent + 1}; }

// Members of up to this many significant digits can be spelled and told apart, and fit a Wide, if
// they lie at least `stride` apart in their last place.
std::int64_t distinct_digits(const Cell& cell, std::uint64_t stride) {
  constexpr std::int64_t kWideDigits = 38;
  if (cell.multiples->is_plain()) return kWideDigits;
  int digits = std::numeric_limits<double>::digits10;
  for (; stride >= 10; stride /= 10) ++digits;
  return std::min(cell.precise_digits, digits);
}

// Whether doubles have their full precision from here up.
bool is_normal(const Decimal& value) {
  return value.magnitude > std::numeric_limits<double>::min_exponent10;
}

}  // namespace

std::uint64_t Counter::count(const Set& set, const CellCutter& cutter, std::uint64_t cap) {
  const std::size_t size = set.pieces.size();
  spend(size);
  std::uint64_t count = 0;
  for (const bool negative : {false, true}) {
    Counter counter(cutter, cap - count);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t index = negative ? size - 1 - i : i;
      counter.add(range_of(set.pieces, index).side(negative), *set.pieces[index].rule);
    }
    count += static_cast<std::uint64_t>(std::min(counter.count_, counter.cap_));
  }
  const auto has_zero = [](const Multiples* multiples) { return multiples->contains({}); };
  return count < cap && std::ranges::any_of(set.rule_at({}).options, has_zero) ? count + 1 : count;
}

void Counter::add(const Range& range, const DivisibilityRule& rule) {
  while (count_ < cap_ && cut_rest(range, rule)) {
    if (std::ranges::any_of(cells_, [&](const Cell& cell) { return fills_cap(cell); })) {
      count_ = cap_;
      return;
    }
    if (cells_.size() == 1 && add_in_bulk(cells_.front())) continue;
    if (!add_least_member()) return;
  }
}

// Fills cells_ with what is not counted yet, and says whether there is any.
bool Counter::cut_rest(const Range& range, const DivisibilityRule& rule) {
  cells_.clear();
  for (const Multiples* multiples : rule.options) {
    spend();
    std::optional<Cell> cell = cutter_.cut(range, *multiples, arena_);
    if (!cell || counted_ >= cell->high) continue;
    if (multiples->is_plain()) {
      if (counted_ >= cell->low) cell->low = round_up(counted_, true, arena_);
    } else if (to_double(counted_) >= to_double(cell->low)) {
      cell->low = next_double(counted_);
    }
    if (cell->low <= cell->high) cells_.push_back(*cell);
  }
  return !cells_.empty();
}

Decimal Counter::next_double(const Decimal& value) {
  return from_double(std::nextafter(to_double(value), std::numeric_limits<double>::infinity()),
                     arena_);
}

// Notes that everything up to `last` is counted.
void Counter::pass(const Decimal& last, bool is_plain) {
  counted_ = is_plain ? last : std::max(last, from_double(to_double(last), arena_));
}

// Counts a cell, or a first part of it, by arithmetic if there is a way.
bool Counter::add_in_bulk(const Cell& cell) {
  const Multiples& multiples = *cell.multiples;
  if (multiples.is_everything() && cell.digits >= std::numeric_limits<double>::max_digits10) {
    count_ += std::bit_cast<std::uint64_t>(to_double(cell.high)) -
              std::bit_cast<std::uint64_t>(to_double(cell.low)) + 1;
    pass(cell.high, false);
    return true;
  }
  if (!multiples.step || multiples.excluded.size() > 1 || !is_normal(cell.low)) return false;
  const Decimal last = std::min(
      cell.high,
      power_of_ten(multiples.step->exponent + distinct_digits(cell, multiples.step->significand)));
  if (cell.low > last) return false;
  count_ += least_count(cell.low, last, *multiples.step, multiples);
  pass(last, multiples.is_plain());
  return true;
}

// Whether the members that have only distinct digits are enough to reach the cap.
bool Counter::fills_cap(const Cell& cell) const {
  const Multiples& multiples = *cell.multiples;
  const std::int64_t digits = distinct_digits(
      cell, multiples.step ? multiples.step->stride_at(multiples.step->exponent + kFarPlace) : 1);
  const std::int64_t place = std::min(cell.high.magnitude - digits, multiples.finest_excluded - 1);
  const Step unit{1, place};
  const Decimal first = std::max(cell.low, power_of_ten(place));
  const Decimal last = std::min(cell.high, power_of_ten(place + digits));
  const Step grid = multiples.step ? least_common_multiple(*multiples.step, unit) : unit;
  return is_normal(first) && count_ + least_count(first, last, grid, multiples) >= cap_;
}

bool Counter::add_least_member() {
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
      is_plain = cell.multiples->is_plain();
    }
  }
  if (!least) return false;
  ++count_;
  pass(*least, is_plain);
  return true;
}

// For a live track that has had no digit.
Decimal Counter::least_member(Track track) {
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

}  // namespace guideway::number

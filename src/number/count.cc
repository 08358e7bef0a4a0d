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

// The digits that a Wide can hold.
constexpr std::int64_t kWideDigits = 38;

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

// Counts the positive members of one side of a set, from the least up.
class Counter {
 public:
  Counter(const CellCutter& cutter, Wide cap) : cutter_(cutter), cap_(cap) {}

  Wide count() const { return std::min(count_, cap_); }

  void add(const Range& range, const Rule& rule) {
    while (count_ < cap_ && cut_rest(range, rule)) {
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
      if (counted_ >= cell->low) {
        cell->low = term->is_plain() ? round_up(counted_, true, arena_) : next_double(counted_);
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
    if (term.is_everything()) {
      count_ += std::bit_cast<std::uint64_t>(to_double(cell.high)) -
                std::bit_cast<std::uint64_t>(to_double(cell.low)) + 1;
      pass(cell.high, false);
      return true;
    }
    if (!term.step) return fills_cap(cell);
    const std::int64_t digits =
        term.is_plain() ? kWideDigits : std::numeric_limits<double>::digits10;
    const Decimal last = std::min(cell.high, Decimal{"1", term.step->exponent + digits + 1});
    if (term.excluded.size() > 1 || cell.low > last || !is_normal(cell.low)) return false;
    count_ += multiples_between(cell.low, last, *term.step);
    if (!term.excluded.empty()) count_ -= multiples_between(cell.low, last, term.excluded.front());
    pass(last, term.is_plain());
    return true;
  }

  // For a term that only excludes: no step divides a value that ends below all their last places.
  bool fills_cap(const Cell& cell) {
    const std::int64_t place =
        std::min(cell.high.magnitude - cell.precise_digits, cell.term->finest_excluded - 1);
    const Decimal last = std::min(cell.high, Decimal{"1", place + cell.precise_digits + 1});
    const Decimal first = std::max(cell.low, Decimal{"1", place + 1});
    const Wide count =
        multiples_between(first, last, {1, place}) - multiples_between(first, last, {1, place + 1});
    if (count_ + count < cap_ || !is_normal(first)) return false;
    count_ = cap_;
    return true;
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

#include "number/cell.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "support/work.h"

namespace guideway::number {
namespace {

using Kind = Track::Kind;

std::int64_t magnitude_of(const Step& step) {
  std::int64_t magnitude = step.exponent;
  for (std::uint64_t rest = step.significand; rest != 0; rest /= 10) ++magnitude;
  return magnitude;
}

// The plain integer multiples in a range of positive values that has a modest upper end.
std::optional<Cell> integer_cell(const Range& range, const Multiples& multiples, Arena& arena) {
  if (range.is_empty()) return std::nullopt;
  spend(1 + static_cast<std::size_t>(std::max<std::int64_t>(range.high.magnitude, 0)) / 16);
  const Cell cell{&multiples, round_up(range.low, range.low_open, arena),
                  round_down(range.high, range.high_open, arena)};
  return cell.low <= cell.high ? std::optional(cell) : std::nullopt;
}

Decimal next_double(const Decimal& value, double towards, Arena& arena) {
  spend(4);
  return from_double(std::nextafter(to_double(value), towards), arena);
}

// Splits a cell into its first decade, the whole decades between, and its last decade.
void add_decades(const Cell& cell, const Track& model, std::vector<Track>& tracks) {
  std::string_view high = cell.high.digits;
  const bool capped = model.kind != Kind::plain || cell.high.last_place() > 0;
  if (!capped) high = high.substr(0, high.find_last_not_of('9') + 1);

  const auto first = static_cast<std::int32_t>(cell.low.magnitude);
  const auto last = static_cast<std::int32_t>(cell.high.magnitude);
  const auto add = [&](std::int32_t least, std::int32_t most) {
    Track track = model;
    track.least_place = least;
    track.most_place = most;
    track.low = least == first ? cell.low.digits : "1";
    if (most == last) {
      track.high = high;
      track.capped = capped;
    }
    if (track.is_live()) append(tracks, track);
  };
  add(first, first);
  if (first + 1 < last) add(first + 1, last - 1);
  if (first < last) add(last, last);
}

// may_have_member() for positive values and multiples whose step has the exponent 0.
bool may_have_integer(const Range& range, const Multiples& multiples, Arena& arena) {
  if (range.is_empty()) return false;
  // No run of excluded multiples is anywhere near a thousand long.
  constexpr std::int64_t kAmpleDecades = 4;
  constexpr std::int64_t kMostDigits = 5000;
  const std::int64_t needed = std::max(range.low.magnitude, magnitude_of(*multiples.step));
  if (range.high.magnitude > std::min(needed + kAmpleDecades, kMostDigits)) return true;
  std::vector<Track> tracks;
  if (const std::optional<Cell> cell = integer_cell(range, multiples, arena))
    cell->add_tracks(tracks);
  return !tracks.empty();
}

}  // namespace

void Cell::add_tracks(std::vector<Track>& tracks) const {
  Track model;
  if (multiples->is_plain()) {
    if (multiples->step != Step{.plain = true} || !multiples->excluded.empty())
      model.multiples = multiples;
    add_decades(*this, model, tracks);
    return;
  }
  if (!multiples->is_everything()) model.multiples = multiples;
  model.kind = Kind::general;
  model.room = static_cast<std::int16_t>(digits);
  model.precise = static_cast<std::int16_t>(precise_digits);
  add_decades(*this, model, tracks);
  if (!multiples->step && !multiples->excluded.empty()) {
    model.kind = Kind::clear;
    model.zeros = Track::kNeverClear;
    add_decades(*this, model, tracks);
  }
}

CellCutter::CellCutter(const SpellingLimits& limits, Arena& arena)
    : limits_(limits),
      smallest_(parse_decimal(arena.copy_text(limits.smallest), arena)),
      largest_(parse_decimal(arena.copy_text(limits.largest), arena)),
      nines_(arena.copy_text(std::string(limits.most_plain_digits, '9'))) {}

std::optional<Cell> CellCutter::cut(const Range& range, const Multiples& multiples,
                                    Arena& arena) const {
  if (range.is_empty()) return std::nullopt;
  return multiples.is_plain() ? cut_plain(range, multiples, arena)
                              : cut_general(range, multiples, arena);
}

std::optional<Cell> CellCutter::cut_plain(Range range, const Multiples& multiples,
                                          Arena& arena) const {
  const std::int64_t needed = std::max(range.low.magnitude, magnitude_of(*multiples.step)) + 1;
  const auto digits = std::clamp<std::int64_t>(needed, limits_.digits, limits_.most_plain_digits);
  if (range.high.magnitude > digits) {
    range.high = {nines_.substr(0, static_cast<std::size_t>(digits)), digits};
    range.high_open = false;
  }
  return integer_cell(range, multiples, arena);
}

std::optional<Cell> CellCutter::cut_general(Range range, const Multiples& multiples,
                                            Arena& arena) const {
  // Rounding keeps order, so only an open end can be reached by a value that is strictly inside.
  if (range.low_open && !range.low.is_zero()) {
    range.low = next_double(range.low, std::numeric_limits<double>::infinity(), arena);
  }
  if (range.high_open && range.high != kInfinity) range.high = next_double(range.high, 0, arena);
  Cell cell{&multiples, std::max(range.low, smallest_), std::min(range.high, largest_)};

  const auto needed = std::max(std::ssize(cell.low.digits), std::ssize(cell.high.digits));
  cell.digits =
      static_cast<int>(std::clamp<std::int64_t>(needed, limits_.digits, limits_.most_digits));
  cell.precise_digits = cell.digits;
  if (!multiples.excluded.empty()) {
    // While a value and the multiples around it have only precise digits, doubles keep them apart.
    cell.precise_digits = limits_.precise_digits;
    const Decimal greatest{nines_.substr(0, static_cast<std::size_t>(cell.precise_digits)),
                           multiples.finest_excluded + cell.precise_digits};
    cell.high = std::min(cell.high, greatest);
  }
  return cell.low <= cell.high ? std::optional(cell) : std::nullopt;
}

bool may_have_member(const Range& range, const Multiples& multiples, Arena& arena) {
  if (!multiples.step || range.low == -kInfinity || range.high == kInfinity) return true;
  if (range.holds_zero() && multiples.excluded.empty()) return true;
  // In units of the step's last place, the members are plain integers.
  const std::int64_t unit = multiples.step->exponent;
  std::vector<Step> excluded(multiples.excluded.begin(), multiples.excluded.end());
  for (Step& divisor : excluded) divisor.exponent -= unit;
  const Multiples scaled_multiples =
      Multiples::of(Step{multiples.step->significand, 0, true}, excluded);
  Range scaled = range;
  if (!scaled.low.is_zero()) scaled.low.magnitude -= unit;
  if (!scaled.high.is_zero()) scaled.high.magnitude -= unit;
  return may_have_integer(scaled.side(false), scaled_multiples, arena) ||
         may_have_integer(scaled.side(true), scaled_multiples, arena);
}

}  // namespace guideway::number

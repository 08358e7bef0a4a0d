#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "number/cell.h"
#include "number/set.h"
#include "number/spelling_limits.h"
#include "number/track.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::number {

// The endings of an exponent that have `length` digits and a value from `least` to `most`.
struct ExponentRun {
  std::int32_t least = 0;
  std::int32_t most = 0;
  std::int16_t length = 0;
  bool negative = false;  // They follow a minus sign, which is still to come.

  bool operator==(const ExponentRun&) const = default;
};

// A state of the automaton that spells a set: all that bears on how the text can go on. It is
// interned by its fields, and some continuation of it always spells a member.
struct Prefix {
  enum class Phase : std::uint8_t {
    start,          // Before the first digit.
    zero,           // After "0".
    integer,        // After any other integer part.
    point,          // After the decimal point.
    fraction,       // After a digit of the fraction.
    exponent_sign,  // After "e".
    exponent,       // After the exponent's sign or one of its digits.
  };
  enum class Zero : std::uint8_t { excluded, plain, general };

  Phase phase = Phase::start;
  // Whether there has been a digit other than 0, and if not, how zero may be spelled.
  bool significant = false;
  Zero zero = Zero::excluded;
  // Whether the integer part has several digits. The text must then be able to end with no
  // exponent, or a model that wrote 12.345 for a price would be made to add "e1". Any member can
  // still be written with one digit before the point.
  bool is_long = false;
  std::int32_t fraction_digits = 0;
  // Where a leading minus sign goes.
  const Prefix* minus = nullptr;
  // Before and after the "e".
  std::span<const Track> tracks = {};
  std::span<const ExponentRun> runs = {};
  // Follows from the rest.
  bool complete = false;
};

// Interns prefixes, and steps from one to the next. Its owner serialises the calls.
class Prefixes {
 public:
  Prefixes(const SpellingLimits& limits, const CellCutter& cutter, Arena& arena);

  const Prefix* start(const Set& set);
  const Prefix* next(const Prefix& prefix, char byte);

 private:
  const Prefix* start_side(const Set& set, bool negative, Prefix::Zero zero, const Prefix* minus);
  const Prefix* after_leading_zero(const Prefix& prefix);
  const Prefix* after_digit(const Prefix& prefix, int digit);
  const Prefix* after_point(const Prefix& prefix);
  const Prefix* after_e(const Prefix& prefix);
  const Prefix* after_exponent_sign(const Prefix& prefix, bool negative);
  const Prefix* after_exponent_digit(const Prefix& prefix, int digit);

  std::span<const Track> tracks_with_room(const Prefix& prefix);
  void add_runs(std::span<const IntRange> exponents, bool negative);
  // Null if the key leads to no member.
  const Prefix* intern(Prefix key);

  const SpellingLimits& limits_;
  const CellCutter& cutter_;
  Arena& arena_;
  SharedInternTable<const Prefix> prefixes_;
  // The parts of the key in hand, kept for their capacity.
  std::vector<Track> tracks_;
  std::vector<ExponentRun> runs_;
  std::vector<IntRange> exponents_;
};

}  // namespace guideway::number

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/divisibility.h"

namespace guideway::number {

// The integers from `least` to `most`.
struct IntRange {
  std::int64_t least = 0;
  std::int64_t most = -1;

  bool is_empty() const { return least > most; }
};

// One way for the significant digits so far to grow into a positive member of a set: a state of an
// NFA over digits, which follows one Cell at some magnitudes. A track knows nothing of the decimal
// point, since an exponent can move it anywhere. It keeps only what bears on the digits to come, so
// that tracks of different texts and different sets come out equal.
struct Track {
  enum class Kind : std::uint8_t {
    // No fraction and no exponent: the last digit must land on place 0.
    plain,
    // Any spelling.
    general,
    // Any spelling of a value so far from the excluded multiples that rounding it to a double
    // cannot make it one: one of its precise digits is neither 0 nor 9, and lies below the last
    // place of every excluded step. Such a value may go on with any digits.
    clear,
  };

  // Null if divisibility does not matter.
  const Multiples* multiples = nullptr;
  // The digits that are left of each bound, for as long as the text has matched it.
  std::string_view low;
  std::string_view high;
  // The digits so far are n * 10^zeros, and `residue` is n modulo `multiples->modulus`. A clear
  // track has no residue, and counts in `zeros` the digits since the last that could make it clear.
  std::uint64_t residue = 0;
  std::int32_t zeros = 0;
  // The powers of ten that the latest digit may count.
  std::int32_t least_place = 0;
  std::int32_t most_place = 0;
  // Unless plain: how many digits may follow, and how many of them are precise. A general track
  // takes only zeros after its precise digits.
  std::int16_t room = 0;
  std::int16_t precise = 0;
  Kind kind = Kind::plain;
  // Whether the upper bound goes on in zeros after `high`. If not, it goes on in nines.
  bool capped = false;

  // The `zeros` of a clear track that has had no such digit yet.
  static constexpr std::int32_t kNeverClear = 1 << 20;

  // Takes one more digit. False, with the track left unusable, unless a member can still be
  // reached.
  bool advance(int digit);

  // Whether some digits, or none, lead to a member.
  bool is_live() const;

  // The places for the latest digit at which the digits so far are a member.
  IntRange completions() const;

  // So many more digits that make a multiple of the step, with the latest digit at `place`. It
  // takes no notice of the bounds' digits, the excluded steps and the room.
  std::optional<std::string> digits_to_multiple(std::int64_t place, std::int64_t count) const;

  std::uint64_t hash() const;
  bool operator==(const Track&) const = default;
};

// Appends a track, or widens the last one if the two differ only in places that adjoin.
void append(std::vector<Track>& tracks, const Track& track);

}  // namespace guideway::number

#include "number/prefix.h"

#include <algorithm>

#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::number {
namespace {

using Phase = Prefix::Phase;
using Zero = Prefix::Zero;

std::int32_t power_of_ten(int exponent) {
  std::int32_t power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

Zero zero_of(const Set& set) {
  Zero zero = Zero::excluded;
  for (const Multiples* multiples : set.rule_at({}).options) {
    if (multiples->contains({}))
      zero = std::max(zero, multiples->is_plain() ? Zero::plain : Zero::general);
  }
  return zero;
}

bool ends_in_mantissa_digit(const Prefix& prefix) {
  return prefix.phase == Phase::zero || prefix.phase == Phase::integer ||
         prefix.phase == Phase::fraction;
}

bool spells_member(const Prefix& prefix) {
  if (prefix.phase == Phase::exponent) return prefix.runs.front().length == 0;
  if (!ends_in_mantissa_digit(prefix)) return false;
  if (!prefix.significant) return prefix.zero != Zero::excluded;
  return std::ranges::any_of(prefix.tracks, [&](const Track& track) {
    const IntRange places = track.completions();
    return places.least <= -prefix.fraction_digits && -prefix.fraction_digits <= places.most;
  });
}

// For a prefix in a mantissa that has a significant digit.
bool needs_exponent(const Prefix& prefix) {
  return std::ranges::none_of(prefix.tracks, [&](Track track) {
    if (track.kind == Track::Kind::plain) return true;
    track.least_place = std::max(track.least_place, -prefix.fraction_digits);
    track.most_place = std::min(
        track.most_place, prefix.phase == Phase::integer ? track.room : -prefix.fraction_digits);
    return track.least_place <= track.most_place && track.is_live();
  });
}

void sort_and_join(std::vector<IntRange>& ranges) {
  std::ranges::sort(ranges, {}, &IntRange::least);
  std::size_t count = 0;
  for (const IntRange range : ranges) {
    if (count > 0 && range.least <= ranges[count - 1].most + 1) {
      ranges[count - 1].most = std::max(ranges[count - 1].most, range.most);
    } else {
      ranges[count++] = range;
    }
  }
  ranges.resize(count);
}

bool have_same_key(const Prefix& a, const Prefix& b) {
  return a.phase == b.phase && a.significant == b.significant && a.zero == b.zero &&
         a.is_long == b.is_long && a.fraction_digits == b.fraction_digits && a.minus == b.minus &&
         std::ranges::equal(a.tracks, b.tracks) && std::ranges::equal(a.runs, b.runs);
}

}  // namespace

Prefixes::Prefixes(const SpellingLimits& limits, const CellCutter& cutter, Arena& arena)
    : limits_(limits), cutter_(cutter), arena_(arena), prefixes_(arena) {}

const Prefix* Prefixes::start(const Set& set) {
  const Zero zero = zero_of(set);
  const Prefix* minus = start_side(set, true, zero == Zero::plain ? Zero::excluded : zero, nullptr);
  return start_side(set, false, zero, minus);
}

const Prefix* Prefixes::next(const Prefix& prefix, char byte) {
  const Phase phase = prefix.phase;
  if (byte >= '0' && byte <= '9') {
    if (phase >= Phase::exponent_sign) return after_exponent_digit(prefix, byte - '0');
    if (phase == Phase::zero) return nullptr;
    if (byte == '0' && !prefix.significant) return after_leading_zero(prefix);
    return after_digit(prefix, byte - '0');
  }
  if (byte == '.' && (phase == Phase::zero || phase == Phase::integer)) return after_point(prefix);
  if ((byte == 'e' || byte == 'E') && ends_in_mantissa_digit(prefix)) return after_e(prefix);
  if ((byte == '+' || byte == '-') && phase == Phase::exponent_sign) {
    return after_exponent_sign(prefix, byte == '-');
  }
  return byte == '-' ? prefix.minus : nullptr;
}

const Prefix* Prefixes::start_side(const Set& set, bool negative, Zero zero, const Prefix* minus) {
  tracks_.clear();
  const std::size_t count = set.pieces.size();
  spend(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = negative ? count - 1 - i : i;
    for (const Multiples* multiples : set.pieces[index].rule->options) {
      const Range range = range_of(set.pieces, index).side(negative);
      if (const auto cell = cutter_.cut(range, *multiples, arena_)) cell->add_tracks(tracks_);
    }
  }
  return intern({.zero = zero, .minus = minus, .tracks = tracks_});
}

const Prefix* Prefixes::after_leading_zero(const Prefix& prefix) {
  if (prefix.phase == Phase::start) {
    return intern({.phase = Phase::zero, .zero = prefix.zero, .tracks = tracks_with_room(prefix)});
  }
  if (prefix.fraction_digits == limits_.digits) return nullptr;
  Prefix key = prefix;
  key.phase = Phase::fraction;
  ++key.fraction_digits;
  return intern(key);
}

const Prefix* Prefixes::after_digit(const Prefix& prefix, int digit) {
  spend(prefix.tracks.size() / 8);
  tracks_.clear();
  for (Track track : prefix.tracks) {
    if (track.advance(digit)) append(tracks_, track);
  }
  const bool in_fraction = prefix.phase >= Phase::point;
  return intern({.phase = in_fraction ? Phase::fraction : Phase::integer,
                 .significant = true,
                 .is_long = prefix.is_long || prefix.phase == Phase::integer,
                 .fraction_digits = in_fraction ? prefix.fraction_digits + 1 : 0,
                 .tracks = tracks_});
}

const Prefix* Prefixes::after_point(const Prefix& prefix) {
  return intern({.phase = Phase::point,
                 .significant = prefix.significant,
                 .zero = prefix.zero == Zero::plain ? Zero::excluded : prefix.zero,
                 .is_long = prefix.is_long,
                 .tracks = tracks_with_room(prefix)});
}

const Prefix* Prefixes::after_e(const Prefix& prefix) {
  spend(prefix.tracks.size() / 8);
  exponents_.clear();
  if (prefix.zero == Zero::general) exponents_.push_back({-kFarPlace, kFarPlace});
  for (const Track& track : prefix.tracks) {
    const IntRange places = track.kind == Track::Kind::plain ? IntRange() : track.completions();
    if (places.is_empty()) continue;
    exponents_.push_back(
        {places.least + prefix.fraction_digits, places.most + prefix.fraction_digits});
  }
  sort_and_join(exponents_);
  runs_.clear();
  add_runs(exponents_, false);
  std::ranges::reverse(exponents_);
  add_runs(exponents_, true);
  return intern({.phase = Phase::exponent_sign, .runs = runs_});
}

const Prefix* Prefixes::after_exponent_sign(const Prefix& prefix, bool negative) {
  runs_.clear();
  for (const ExponentRun& run : prefix.runs) {
    if (run.negative == negative) runs_.push_back({run.least, run.most, run.length});
  }
  return intern({.phase = Phase::exponent, .runs = runs_});
}

const Prefix* Prefixes::after_exponent_digit(const Prefix& prefix, int digit) {
  runs_.clear();
  for (const ExponentRun& run : prefix.runs) {
    if (run.negative || run.length == 0) continue;
    const std::int32_t unit = power_of_ten(run.length - 1);
    const ExponentRun rest{std::max(run.least - digit * unit, 0),
                           std::min(run.most - digit * unit, unit - 1),
                           static_cast<std::int16_t>(run.length - 1)};
    if (rest.least <= rest.most) runs_.push_back(rest);
  }
  return intern({.phase = Phase::exponent, .runs = runs_});
}

// The tracks that can take a fraction. A plain track has no room.
std::span<const Track> Prefixes::tracks_with_room(const Prefix& prefix) {
  spend(prefix.tracks.size() / 8);
  tracks_.clear();
  for (const Track& track : prefix.tracks) {
    if (track.room > 0) tracks_.push_back(track);
  }
  return tracks_;
}

// Adds the spellings of the exponents that have this sign, shortest first.
void Prefixes::add_runs(std::span<const IntRange> exponents, bool negative) {
  for (int length = 1; length <= limits_.exponent_digits; ++length) {
    for (const IntRange& range : exponents) {
      const auto least = std::max<std::int64_t>(negative ? -range.most : range.least, 0);
      const auto most =
          std::min<std::int64_t>(negative ? -range.least : range.most, power_of_ten(length) - 1);
      if (least > most) continue;
      runs_.push_back({static_cast<std::int32_t>(least), static_cast<std::int32_t>(most),
                       static_cast<std::int16_t>(length), negative});
    }
  }
}

const Prefix* Prefixes::intern(Prefix key) {
  if (key.tracks.empty() && key.runs.empty() && key.zero == Zero::excluded &&
      key.minus == nullptr) {
    return nullptr;
  }
  if (key.is_long && needs_exponent(key)) return nullptr;
  spend(1 + key.tracks.size() + key.runs.size() / 8);
  std::uint64_t hash = hash_of(key.phase, key.zero, key.fraction_digits, key.minus);
  for (const Track& track : key.tracks) hash = hash_mix(hash, track.hash());
  for (const ExponentRun& run : key.runs) hash = hash_of(hash, run.least, run.most, run.length);
  return prefixes_.intern(
      hash, [&](const Prefix& prefix) { return have_same_key(prefix, key); },
      [&] {
        GUIDEWAY_DCHECK(key.tracks.empty() || key.runs.empty());
        key.tracks = arena_.copy(key.tracks);
        key.runs = arena_.copy(key.runs);
        key.complete = spells_member(key);
        return arena_.make<Prefix>(key);
      });
}

}  // namespace guideway::number

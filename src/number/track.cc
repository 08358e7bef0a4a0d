#include "number/track.h"

#include <algorithm>
#include <array>

#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::number {
namespace {

using Kind = Track::Kind;

bool follows_a_bound(const Track& track) {
  return !track.low.empty() || !track.high.empty() || track.capped;
}

bool take_within_bounds(Track& track, char digit) {
  if (!track.low.empty()) {
    if (digit < track.low.front()) return false;
    track.low = digit == track.low.front() ? track.low.substr(1) : std::string_view();
  }
  if (track.high.empty()) return !track.capped || digit == '0';
  if (digit > track.high.front()) return false;
  if (digit == track.high.front()) {
    track.high.remove_prefix(1);
  } else {
    track.high = {};
    track.capped = false;
  }
  return true;
}

bool take_room(Track& track, int digit) {
  --track.least_place;
  --track.most_place;
  if (track.kind == Kind::plain) {
    track.least_place = std::max(track.least_place, 0);
    if (track.most_place == 0) track.capped = false;
    return track.most_place >= 0;
  }
  if (track.room == 0) return false;
  --track.room;
  if (track.precise > 0) {
    --track.precise;
  } else if (track.kind == Kind::general && digit != 0) {
    return false;
  }
  if (track.kind == Kind::general && track.capped && track.high.empty()) {
    track.capped = false;
    track.precise = 0;
  }
  return true;
}

void take_into_residue(Track& track, int digit) {
  const Multiples& multiples = *track.multiples;
  if (digit != 0) {
    track.residue = shift_modulo(track.residue, track.zeros + 1, digit, multiples.modulus);
    track.zeros = 0;
  } else if (track.kind == Kind::plain && track.zeros >= multiples.greatest_exponent) {
    // No step asks for more zeros than these, and no exponent will take them away.
    track.residue = shift_modulo(track.residue, 1, 0, multiples.modulus);
  } else {
    ++track.zeros;
  }
  if (track.kind == Kind::general && multiples.step) {
    // No multiple has a digit below the step's last place.
    track.least_place = static_cast<std::int32_t>(std::clamp<std::int64_t>(
        multiples.step->exponent - track.zeros, track.least_place, track.most_place + 1));
  }
}

// Takes a digit without asking whether a member can still be reached.
bool take(Track& track, int digit) {
  const bool is_precise = track.precise > 0;
  if (!take_within_bounds(track, static_cast<char>('0' + digit))) return false;
  if (!take_room(track, digit)) return false;
  if (track.kind == Kind::clear) {
    const bool clears = is_precise && digit != 0 && digit != 9;
    track.zeros = clears ? 0 : std::min(track.zeros + 1, Track::kNeverClear);
  } else if (track.multiples != nullptr) {
    take_into_residue(track, digit);
  }
  return track.least_place <= track.most_place;
}

// Whether an excluded step divides n * 10^place, where ten does not divide n.
bool is_excluded(const Multiples& multiples, std::uint64_t residue, std::int64_t place) {
  return std::ranges::any_of(multiples.excluded, [&](const Step& divisor) {
    return divisor.least_place(residue) <= place;
  });
}

// Finds the least of the multiples that is the digits so far, with the latest at `place`, and then
// `count` more. It gives those of them that are not below the step's last place. It tries the
// multiples in order, and few in a row can be excluded.
std::optional<Wide> find_member(const Track& track, const Multiples& multiples, std::int64_t place,
                                std::int64_t count) {
  std::uint64_t stride = 1;
  if (multiples.step) {
    if (place <= multiples.step->exponent) {
      const bool is_member = multiples.step->least_place(track.residue) <= place + track.zeros &&
                             !is_excluded(multiples, track.residue, place + track.zeros);
      return is_member ? std::optional<Wide>(0) : std::nullopt;
    }
    count = std::min(count, place - multiples.step->exponent);
    stride = multiples.step->stride_at(place - count);
  }
  const std::int64_t last_place = place - count;
  if (is_excluded(multiples, stride, last_place)) return std::nullopt;

  Wide end = 1;
  for (std::int64_t i = 0; i < count && end >> 100 == 0; ++i) end *= 10;
  const std::uint64_t over = shift_modulo(track.residue, track.zeros + count, 0, stride);
  for (Wide tail = over == 0 ? 0 : stride - over; tail < end; tail += stride) {
    if (multiples.excluded.empty()) return tail;
    spend();
    std::int64_t zeros = tail == 0 ? track.zeros + count : 0;
    Wide digits = tail;
    for (; digits != 0 && digits % 10 == 0; digits /= 10) ++zeros;
    const std::uint64_t residue =
        shift_modulo(track.residue, track.zeros + count - zeros, digits, multiples.modulus);
    if (!is_excluded(multiples, residue, last_place + zeros)) return tail;
  }
  return std::nullopt;
}

// is_live() for a track that has left both bounds behind.
bool is_live_between_bounds(const Track& track) {
  if (track.multiples == nullptr) return true;
  const Multiples& multiples = *track.multiples;
  if (track.kind == Kind::clear) {
    return !track.completions().is_empty() ||
           (track.precise > 0 && track.least_place - track.precise < multiples.finest_excluded);
  }
  const auto has_member = [&](std::int64_t place) {
    return find_member(track, multiples, place, track.kind == Kind::plain ? place : track.precise)
        .has_value();
  };
  // Ten times a multiple is a multiple, and a tenth of any other value is none.
  if (multiples.excluded.empty()) return has_member(track.most_place);
  if (!multiples.step) return has_member(track.least_place);
  for (std::int64_t place = track.most_place; place >= track.least_place; --place) {
    spend();
    if (has_member(place)) return true;
  }
  return false;
}

// is_live() by trying each digit. Only the two bounds' own digits lead to another such search.
bool is_live_along_bounds(const Track& start) {
  std::array<Track, 2> pending{start};
  for (std::size_t count = 1; count > 0;) {
    spend();
    const Track track = pending[--count];
    if (!track.completions().is_empty()) return true;
    for (int digit = 9; digit >= 0; --digit) {
      Track next = track;
      if (!take(next, digit)) continue;
      if (follows_a_bound(next)) {
        GUIDEWAY_DCHECK(count < pending.size());
        pending[count++] = next;
      } else if (is_live_between_bounds(next)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool Track::advance(int digit) { return take(*this, digit) && is_live(); }

bool Track::is_live() const {
  // Where divisibility does not matter, the lower bound is itself a member.
  if (multiples == nullptr && (kind == Kind::plain || std::ssize(low) <= precise)) return true;
  return follows_a_bound(*this) ? is_live_along_bounds(*this) : is_live_between_bounds(*this);
}

IntRange Track::completions() const {
  if (!low.empty() || zeros == kNeverClear) return {};
  IntRange places{least_place, kind == Kind::plain ? 0 : most_place};
  if (multiples == nullptr) return places;
  if (kind == Kind::clear) {
    return {places.least, std::min(places.most, multiples->finest_excluded - zeros - 1)};
  }
  if (multiples->step)
    places.least = std::max(places.least, multiples->step->least_place(residue) - zeros);
  for (const Step& divisor : multiples->excluded) {
    places.most = std::min(places.most, divisor.least_place(residue) - zeros - 1);
  }
  return places;
}

std::optional<std::string> Track::digits_to_multiple(std::int64_t place, std::int64_t count) const {
  if (place < least_place || place > most_place) return std::nullopt;
  if (multiples == nullptr || !multiples->step) return std::string(count, '0');
  std::optional<Wide> tail = find_member(*this, {.step = multiples->step}, place, count);
  if (!tail) return std::nullopt;
  std::string digits(count, '0');
  for (auto i = std::min(count, place - multiples->step->exponent); *tail != 0; *tail /= 10) {
    digits[--i] = static_cast<char>('0' + *tail % 10);
  }
  return digits;
}

std::uint64_t Track::hash() const {
  std::uint64_t hash =
      hash_of(multiples, residue, zeros, least_place, most_place, room, precise, kind);
  if (!low.empty()) hash = hash_mix(hash, low);
  return high.empty() ? hash : hash_mix(hash, high);
}

void append(std::vector<Track>& tracks, const Track& track) {
  if (!tracks.empty() && tracks.back().most_place + 1 == track.least_place) {
    Track wider = track;
    wider.least_place = tracks.back().least_place;
    Track last = tracks.back();
    last.most_place = track.most_place;
    if (last == wider) {
      tracks.back() = wider;
      return;
    }
  }
  tracks.push_back(track);
}

}  // namespace guideway::number

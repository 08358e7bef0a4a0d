#include "number/completion_bound.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "number/prefix.h"
#include "support/work.h"

namespace guideway::number {
namespace {

// A text of so many bytes that may end the track. If there is none, no completion has that length.
// Ten times a multiple is a multiple, so each spelling is tried at its highest place.
std::optional<std::string> ending_of_size(const Prefix& prefix, const Track& track,
                                          std::int64_t size) {
  const bool is_integer = prefix.phase == Prefix::Phase::integer;
  // The latest digit's place, if so many digits and no point or exponent follow.
  const auto place_before = [&](std::int64_t digits) {
    return is_integer ? digits : -prefix.fraction_digits;
  };
  const auto highest = [&](std::int64_t place) {
    return std::min<std::int64_t>(place, track.most_place);
  };
  std::optional<std::string> text = track.digits_to_multiple(place_before(size), size);
  if (text || track.kind == Track::Kind::plain || size < 2) return text;

  if (const std::int64_t place = highest(size - 2); is_integer && place >= 0) {
    if ((text = track.digits_to_multiple(place, size - 1))) return text->insert(place, ".");
  }
  const std::int64_t unscaled = place_before(size - 2);
  if (const std::int64_t place = highest(unscaled + 9); place >= unscaled) {
    if ((text = track.digits_to_multiple(place, size - 2)))
      return *text + 'e' + std::to_string(place - unscaled);
  }
  // Any other spelling has at least three bytes beside its digits.
  if (size < 3 || !(text = track.digits_to_multiple(track.most_place, size - 3)))
    return std::nullopt;
  const std::int64_t exponent =
      std::clamp<std::int64_t>(track.most_place - place_before(size - 3), -9, 99);
  return *text + fmt::format("e{:02}", exponent);
}

}  // namespace

// No member needs zeros after the point before its first digit, since an exponent can do as well.
std::uint32_t completion_bound(const Prefix* prefix) {
  constexpr std::uint32_t kSignPointAndExponent = sizeof("-.e-308") - 1;
  std::int32_t digits = 1;
  for (; prefix != nullptr; prefix = prefix->minus) {
    spend(prefix->tracks.size() / 16);
    for (const Track& track : prefix->tracks) {
      digits = std::max<std::int32_t>(
          digits, track.kind == Track::Kind::plain ? track.most_place : track.room);
    }
  }
  return static_cast<std::uint32_t>(digits) + kSignPointAndExponent;
}

std::string likely_completion(const Prefix* prefix) {
  constexpr std::int64_t kLongest = 24;
  const auto has_remainders = [](const Track& track) {
    return track.multiples != nullptr && track.multiples->step &&
           track.multiples->step->significand > 1;
  };
  spend(prefix->tracks.size() / 16);
  if (prefix->complete || !prefix->significant ||
      std::ranges::none_of(prefix->tracks, has_remainders))
    return {};
  for (std::int64_t size = 1; size < kLongest; ++size) {
    spend(prefix->tracks.size());
    for (const Track& track : prefix->tracks) {
      if (std::optional<std::string> text = ending_of_size(*prefix, track, size)) return *text;
    }
  }
  return std::string(kLongest, '0');
}

}  // namespace guideway::number

#include "number/completion_bound.h"

#include <algorithm>

#include "number/prefix.h"
#include "support/work.h"

namespace guideway::number {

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

}  // namespace guideway::number

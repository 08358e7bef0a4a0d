#include "matcher/plan.h"

#include <algorithm>

namespace guideway::matcher {

void Plan::write(Mask mask) const {
  if (bitmaps.empty()) {
    std::ranges::fill(mask, 0);
  } else {
    std::copy_n(bitmaps.front(), mask.size(), mask.data());
    for (const std::uint32_t* bitmap : bitmaps.subspan(1)) allow(mask, {bitmap, {}});
  }
  for (const std::span<const TokenId> list : lists) {
    for (const TokenId token : list) allow(mask.data(), token);
  }
}

}  // namespace guideway::matcher

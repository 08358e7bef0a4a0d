#include "matcher/plan.h"

#include <algorithm>
#include <functional>

namespace guideway::matcher {

void Plan::write(std::span<std::uint32_t> mask) const {
  if (bitmaps.empty()) {
    std::ranges::fill(mask, 0);
  } else {
    std::copy_n(bitmaps.front(), mask.size(), mask.data());
    for (const std::uint32_t* bitmap : bitmaps.subspan(1)) {
      std::transform(mask.begin(), mask.end(), bitmap, mask.begin(), std::bit_or());
    }
  }
  for (const std::span<const TokenId> list : lists) {
    for (const TokenId token : list) allow(mask.data(), token);
  }
}

}  // namespace guideway::matcher

#include "matcher/mask.h"

#include <algorithm>
#include <functional>

namespace guideway::matcher {

void keep_only(Mask mask, const std::uint32_t* bitmap) {
  std::transform(mask.begin(), mask.end(), bitmap, mask.begin(), std::bit_and());
}

}  // namespace guideway::matcher

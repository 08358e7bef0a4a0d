#include "matcher/mask.h"

#include <algorithm>
#include <functional>

namespace guideway::matcher {

void allow(Mask mask, const index::TokenSet& tokens) {
  for (const TokenId token : tokens.list) allow(mask.data(), token);
  if (tokens.bitmap == nullptr) return;
  std::transform(mask.begin(), mask.end(), tokens.bitmap, mask.begin(), std::bit_or());
}

void keep_only(Mask mask, const std::uint32_t* bitmap) {
  std::transform(mask.begin(), mask.end(), bitmap, mask.begin(), std::bit_and());
}

}  // namespace guideway::matcher

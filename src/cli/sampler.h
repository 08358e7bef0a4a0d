#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "cli/tokens.h"

namespace guideway::cli {

inline constexpr std::size_t kDefaultMaxTokens = 1000;

// Stands in for a model. Any allowed token can come, but an even choice would give little except
// endless strings, so it draws a first byte by weight and then a token that starts with it.
// A seed gives the same tokens on every platform.
class Sampler {
 public:
  Sampler(const Vocabulary& vocabulary, std::uint64_t seed);

  // Throws Error if the mask is empty.
  TokenId draw(const Mask& mask);

 private:
  // One group for each first byte, then tokens with no text, then stop tokens.
  static constexpr std::size_t kGroups = 258;

  std::mt19937_64 random_;
  std::vector<std::uint16_t> group_of_;
  std::array<std::vector<TokenId>, kGroups> allowed_;
};

}  // namespace guideway::cli

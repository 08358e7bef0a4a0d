#pragma once

#include <cstddef>
#include <cstdint>

namespace guideway {

constexpr std::size_t words_for_bits(std::size_t bits) { return (bits + 63) / 64; }

inline bool test_bit(const std::uint64_t* bits, std::size_t index) {
  return (bits[index / 64] >> (index % 64) & 1) != 0;
}

inline void set_bit(std::uint64_t* bits, std::size_t index) {
  bits[index / 64] |= std::uint64_t{1} << (index % 64);
}

// Whether any bit in [first, end) is set. The range must not be empty.
inline bool any_bit(const std::uint64_t* bits, std::size_t first, std::size_t end) {
  const std::size_t last = end - 1;
  std::uint64_t word = bits[first / 64] & (~std::uint64_t{0} << (first % 64));
  for (std::size_t i = first / 64; i < last / 64; word = bits[++i]) {
    if (word != 0) return true;
  }
  return word << (63 - last % 64) != 0;
}

}  // namespace guideway

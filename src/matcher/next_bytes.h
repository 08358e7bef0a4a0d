#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "matcher/sequence.h"

namespace guideway::matcher {

// The bytes that some thread at a sequence's position can read. They include every byte that the
// sequence accepts, and may include a few that it refuses, such as the end of a repeated key.
class NextBytes {
 public:
  explicit NextBytes(const Sequence& sequence);

  bool empty() const { return bits_ == decltype(bits_){}; }

  // Removes and returns the lowest byte.
  char take() {
    std::size_t word = 0;
    while (bits_[word] == 0) ++word;
    const auto bit = static_cast<std::size_t>(std::countr_zero(bits_[word]));
    bits_[word] &= bits_[word] - 1;
    return static_cast<char>(64 * word + bit);
  }

 private:
  void add(const Thread& thread);
  void add(std::uint8_t byte) { bits_[byte / 64] |= std::uint64_t{1} << (byte % 64); }

  std::array<std::uint64_t, 4> bits_ = {};
};

// Ignores the budget, which could refuse a byte on its own and yet allow a token that holds it.
inline bool accept_byte(Sequence& sequence, char byte) {
  return sequence.unbudgeted().accept_text({&byte, 1});
}

inline bool allows_byte(Sequence& sequence, char byte) {
  if (!accept_byte(sequence, byte)) return false;
  sequence.rollback(1);
  return true;
}

}  // namespace guideway::matcher

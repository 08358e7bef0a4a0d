#include "matcher/coverage.h"

#include <bitset>

namespace guideway::matcher {
namespace {

std::bitset<256> bytes_of_utf8(bool with_rare) {
  std::bitset<256> bytes;
  for (std::uint8_t byte = 0; byte <= 0xF4; ++byte) {
    bytes[byte] = byte != 0xC0 && byte != 0xC1 && (with_rare || !is_rare(byte));
  }
  return bytes;
}

}  // namespace

Coverage coverage_of(const Cache& cache) {
  static const std::bitset<256> kAll = bytes_of_utf8(true);
  static const std::bitset<256> kUsual = bytes_of_utf8(false);
  const std::bitset<256> lacking = ~cache.index.tables()->lone_bytes();
  if ((lacking & kAll).none()) return Coverage::complete;
  return (lacking & kUsual).none() ? Coverage::all_but_rare : Coverage::partial;
}

}  // namespace guideway::matcher

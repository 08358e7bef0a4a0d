#include "number/step.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "guideway/error.h"
#include "support/check.h"

namespace guideway::number {
namespace {

std::uint64_t modulo(Wide n, std::uint64_t modulus) {
  const auto narrow = static_cast<std::uint64_t>(n);
  return narrow == n ? narrow % modulus : static_cast<std::uint64_t>(n % modulus);
}

// Divides `n` by `factor` as often as it can, but at most `most` times, and says how often.
std::int64_t divide_out(std::uint64_t& n, std::uint64_t factor, std::int64_t most = kFarPlace) {
  std::int64_t count = 0;
  for (; count < most && n % factor == 0; ++count) n /= factor;
  return count;
}

}  // namespace

Step Step::of(const Decimal& value) {
  if (value.is_zero() || value.negative) {
    throw Error(ErrorCode::syntax, "multipleOf must be greater than 0");
  }
  Step step{.exponent = value.last_place()};
  const char* digits = value.digits.data();
  if (std::from_chars(digits, digits + value.digits.size(), step.significand).ec != std::errc()) {
    throw Error(ErrorCode::unsupported, "multipleOf has more than 19 significant digits");
  }
  return step;
}

std::int64_t Step::least_place(std::uint64_t residue) const {
  if (significand == 1) return exponent;
  // Powers of ten can supply the twos and fives that n lacks, and no other factor.
  std::uint64_t rest = significand;
  std::int64_t twos = divide_out(rest, 2);
  std::int64_t fives = divide_out(rest, 5);
  if (residue % rest != 0) return kFarPlace;
  twos -= divide_out(residue, 2, twos);
  fives -= divide_out(residue, 5, fives);
  return exponent + std::max(twos, fives);
}

bool Step::divides(const Decimal& value) const {
  if (value.is_zero()) return true;
  std::uint64_t residue = 0;
  if (significand != 1) {
    for (const char c : value.digits) residue = modulo(Wide{residue} * 10 + (c - '0'), significand);
  }
  return least_place(residue) <= value.last_place();
}

std::uint64_t Step::stride_at(std::int64_t place) const {
  GUIDEWAY_DCHECK(place >= exponent);
  std::uint64_t stride = significand;
  divide_out(stride, 2, place - exponent);
  divide_out(stride, 5, place - exponent);
  return stride;
}

Step least_common_multiple(const Step& a, const Step& b) {
  const std::int64_t place = std::max(a.exponent, b.exponent);
  std::uint64_t significand = least_common_multiple(a.stride_at(place), b.stride_at(place));
  const std::int64_t zeros = divide_out(significand, 10);
  return {significand, place + zeros, a.plain || b.plain};
}

std::uint64_t least_common_multiple(std::uint64_t a, std::uint64_t b) {
  if (const std::optional<std::uint64_t> multiple = common_multiple_if_small(a, b))
    return *multiple;
  throw Error(ErrorCode::unsupported,
              "the least common multiple of the multipleOf values has more than 19 significant "
              "digits");
}

std::optional<std::uint64_t> common_multiple_if_small(std::uint64_t a, std::uint64_t b) {
  const Wide multiple = Wide{a / std::gcd(a, b)} * b;
  return multiple >> 64 == 0 ? std::optional(static_cast<std::uint64_t>(multiple)) : std::nullopt;
}

std::uint64_t shift_modulo(std::uint64_t n, std::int64_t places, Wide addend,
                           std::uint64_t modulus) {
  if (modulus == 1) return 0;
  for (std::uint64_t power = 10; places > 0; places /= 2) {
    if (places % 2 == 1) n = modulo(Wide{n} * power, modulus);
    if (places > 1) power = modulo(Wide{power} * power, modulus);
  }
  return modulo(n + addend, modulus);
}

}  // namespace guideway::number

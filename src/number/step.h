#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "number/decimal.h"

namespace guideway::number {

__extension__ using Wide = unsigned __int128;

// Above or below every place that a digit can have.
inline constexpr std::int64_t kFarPlace = std::int64_t{1} << 61;

// The positive value significand * 10^exponent, as a divisor. Ten does not divide the significand.
struct Step {
  std::uint64_t significand = 1;
  std::int64_t exponent = 0;
  bool plain = false;  // Its multiples are integers that are written as plain digits.

  // Throws unless the value is positive and its significand fits.
  static Step of(const Decimal& value);

  // The least p for which this divides n * 10^p, or kFarPlace. Ten does not divide n, and `residue`
  // is n modulo a multiple of the significand.
  std::int64_t least_place(std::uint64_t residue) const;

  bool divides(const Step& other) const { return least_place(other.significand) <= other.exponent; }
  bool divides(const Decimal& value) const;

  // The least n for which this divides n * 10^place. The place is no less than the exponent.
  std::uint64_t stride_at(std::int64_t place) const;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted ordering
  auto operator<=>(const Step&) const = default;
};

// The first two throw unsupported if the significand does not fit. The step is plain if either is.
Step least_common_multiple(const Step& a, const Step& b);
std::uint64_t least_common_multiple(std::uint64_t a, std::uint64_t b);
std::optional<std::uint64_t> common_multiple_if_small(std::uint64_t a, std::uint64_t b);

// (n * 10^places + addend) modulo `modulus`.
std::uint64_t shift_modulo(std::uint64_t n, std::int64_t places, Wide addend,
                           std::uint64_t modulus);

}  // namespace guideway::number

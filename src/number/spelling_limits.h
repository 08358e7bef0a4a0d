#pragma once

#include <string_view>

namespace guideway::number {

// Which spellings of a member are offered. Only tests change these, to be able to list every text.
// An exponent must be able to take any mantissa to any magnitude from `smallest` to `largest`.
struct SpellingLimits {
  // Digits from the first that is not zero, and apart from those, zeros after "0.".
  int digits = 40;
  // How far a bound or a step that needs more can raise `digits`.
  int most_digits = 600;
  int most_plain_digits = 4000;
  int exponent_digits = 3;
  // Decimals of this many significant digits read as different doubles.
  int precise_digits = 15;
  // Unless it is plain or zero, a number must read as a finite double other than zero.
  std::string_view smallest = "3e-324";
  std::string_view largest = "1.7976931348623158e308";
};

}  // namespace guideway::number

#pragma once

// The arithmetic of llguidance's parametric rules, each of which takes one number of 64 bits.

#include <cstdint>

#include "frontend/scanner.h"
#include "support/arena.h"

namespace guideway::lark {

// Some neighbouring bits of a parameter, as a number.
struct BitField {
  std::uint64_t of(std::uint64_t parameter) const { return (parameter >> shift) & ones; }

  int shift = 0;
  std::uint64_t ones = ~std::uint64_t{0};
};

// What follows "::" where a rule is used.
struct Argument {
  enum class Step : std::uint8_t { none, up, down };

  bool is_constant() const { return kept == 0; }
  std::uint64_t value(std::uint64_t parameter) const;

  std::uint64_t kept = ~std::uint64_t{0};
  std::uint64_t added = 0;
  Step step = Step::none;  // Of `field`, which does not wrap round.
  BitField field = {};
};

// What follows "%if".
struct Condition {
  enum class Kind : std::uint8_t { always, value, bit_count, both, either, negation };

  bool holds(std::uint64_t parameter) const;

  Kind kind = Kind::always;
  // Of a comparison of the field, or of the count of its ones, with `operand`: when it holds.
  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;
  BitField field = {};
  std::uint64_t operand = 0;
  const Condition* left = nullptr;
  const Condition* right = nullptr;
};

const Argument* read_argument(frontend::Scanner& in, Arena& arena);
const Condition* read_condition(frontend::Scanner& in, Arena& arena);

}  // namespace guideway::lark

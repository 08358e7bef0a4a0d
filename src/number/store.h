#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "number/spelling_limits.h"
#include "support/arena.h"

namespace guideway::number {

// A set of exact decimal values, interned, with a note of which are written as plain digits.
struct Set;

// The start of a number's text, interned. Starts with the same continuations are mostly one.
struct Prefix;

// Whether the text so far spells a member of the set.
bool is_complete(const Prefix* prefix);

// The bytes that JSON numbers are made of.
inline constexpr std::string_view kAlphabet = "+-.0123456789Ee";

// Owns sets of numbers and the automata that spell them. Numbers are given as JSON text. Any number
// of threads may use it at once. Calls spend work, and leave the store sound when that throws.
class Store {
 public:
  explicit Store(MemoryGauge* gauge = nullptr, const SpellingLimits& limits = {});
  ~Store();

  const Set* nothing() const;
  const Set* anything() const;
  const Set* integers() const;  // Written as plain digits.

  const Set* at_least(std::string_view bound, bool exclusive);
  const Set* at_most(std::string_view bound, bool exclusive);
  // Throws a syntax error unless the step is positive.
  const Set* multiples_of(std::string_view step);
  // A value that is given as plain digits is written so.
  const Set* values(std::span<const std::string_view> numbers);

  const Set* both(const Set* a, const Set* b);
  const Set* either(const Set* a, const Set* b);
  const Set* complement(const Set* set);

  // The automaton for the set's spellings, or null if no member can be spelled. The limits on
  // spelling apply here and nowhere above, so that they never turn up inside a complement.
  const Prefix* start(const Set* set);

  // Null if no spelling of a member continues that way.
  const Prefix* next(const Prefix* prefix, char byte);

  // Every text that start() accepts, if the set is a list of plain integers.
  std::optional<std::span<const std::string_view>> listed_spellings(const Set* set);

  // How many values can be spelled and told apart once read, or `cap` if there are more. Plain
  // digits are read exactly and all else as a double. The work can grow with a cap above 10^12.
  std::uint64_t count(const Set* set, std::uint64_t cap);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway::number

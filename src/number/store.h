#pragma once

// Sets of numbers, as JSON Schema describes them, and automata that spell their members. Membership
// is decided on exact decimals, and a bound never becomes a regex. Doubles matter only to which
// spellings are offered: most readers round to one, so a text must still be valid once rounded.
//
// A Set cuts the number line at exact values, and gives each piece a DivisibilityRule. That form is
// closed under intersection, union and complement.
//
// To spell a set, its pieces are narrowed to Cells by the SpellingLimits, and each cell gives a few
// Tracks. A track is a state of an NFA over significant digits. It holds the digits of the bounds
// that the text has matched so far, a residue, and the room that is left. A Prefix is a state of
// the DFA: the tracks that are still alive, and how far the text is through JSON's syntax for
// numbers.
//
// Two words recur. The place of a digit is the power of ten that it counts. A number is plain if it
// is written with neither a fraction nor an exponent.
//
// Invariants:
//  - No Prefix is dead. A track is kept only if arithmetic shows that it can still reach a member.
//  - Every text that is accepted spells a member. The limits only take spellings away, and they
//    apply last, after any complement, which would otherwise turn what they took into members.
//  - A Prefix does not know its set. So sets share prefixes, and thus terminal states and index
//    entries, once the text has left their bounds behind.
//
// Memory: sets and prefixes are in the store's arena, and last as long as the store.
//
// Threads: one mutex guards the store, and no other lock is taken under it. Sets and prefixes are
// immutable. A repeated call takes no lock, except for values() and next().

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "number/spelling_limits.h"
#include "support/arena.h"

namespace guideway::number {

// A set of exact decimal values, interned, which also says which of them must be written plain.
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

  // The automaton for the set's spellings, or null if no member can be spelled.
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

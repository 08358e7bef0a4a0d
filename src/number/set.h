#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "number/decimal.h"
#include "number/divisibility.h"
#include "support/arena.h"
#include "support/fair_mutex.h"
#include "support/intern_table.h"

namespace guideway::number {

// A cut of the number line: just before a value, or just after it.
struct Cut {
  Decimal value;
  bool after = false;

  bool operator==(const Cut&) const = default;
  std::strong_ordering operator<=>(const Cut& other) const {
    const auto order = value <=> other.value;
    return std::is_neq(order) ? order : after <=> other.after;
  }
};

// The values from one cut to the next that a rule admits.
struct Piece {
  Cut start;
  const DivisibilityRule* rule = nullptr;

  bool operator==(const Piece&) const = default;
};

// The range of one of the pieces that cover the line.
Range range_of(std::span<const Piece> pieces, std::size_t index);

// The pieces cover the line in order, and neighbours have different rules.
struct Set {
  std::span<const Piece> pieces;

  const DivisibilityRule& rule_at(const Decimal& value) const;
};

// Interns sets. The caller holds the mutex, except for the three constants, and a call on a large
// set releases it at times.
class Sets {
 public:
  Sets(Arena& arena, FairMutex& mutex);

  const Set* nothing() const { return nothing_; }
  const Set* anything() const { return anything_; }
  const Set* integers() const { return integers_; }

  const Set* above(std::string_view bound, bool exclusive);
  const Set* multiples_of(std::string_view step);
  const Set* values(std::span<const std::string_view> numbers);

  const Set* both(const Set* a, const Set* b) { return combine(a, b, &DivisibilityRules::both); }
  const Set* either(const Set* a, const Set* b) {
    return combine(a, b, &DivisibilityRules::either);
  }
  const Set* complement(const Set* set);

  // The members as text, if the set is a list of plain integers, less those of over `most_digits`.
  std::optional<std::span<const std::string_view>> list(const Set* set, int most_digits);

 private:
  const Set* combine(const Set* a, const Set* b,
                     const DivisibilityRule* (DivisibilityRules::*operation)(
                         const DivisibilityRule*, const DivisibilityRule*));
  const Set* everywhere(const DivisibilityRule* rule);
  const DivisibilityRule* simplest_rule(std::span<const Piece> pieces, std::size_t index,
                                        Arena& scratch);
  const Set* simplify(std::vector<Piece> pieces);
  const Set* intern(std::span<const Piece> pieces);
  void take_turn(std::size_t piece);

  Arena& arena_;
  FairMutex& mutex_;
  DivisibilityRules rules_;
  InternTable<const Set> sets_;
  const Set* nothing_;
  const Set* anything_;
  const Set* integers_;
};

}  // namespace guideway::number

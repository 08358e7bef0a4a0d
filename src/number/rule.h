#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "number/step.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::number {

// The multiples of `step` (all values if there is none) that no excluded step divides. It is never
// empty. The excluded steps are sorted multiples of `step`, and none divides another.
struct Term {
  std::optional<Step> step;
  std::span<const Step> excluded;
  // Over all the steps: the significands' least common multiple, and the greatest exponent.
  std::uint64_t modulus = 1;
  std::int64_t greatest_exponent = 0;
  // The least exponent of an excluded step.
  std::int64_t finest_excluded = kFarPlace;

  static Term of(std::optional<Step> step, std::span<const Step> excluded);

  bool is_plain() const { return step && step->plain; }
  bool is_everything() const { return !step && excluded.empty(); }
  bool contains(const Decimal& value) const;
};

// A sorted union of terms, none of which has all the spellings of another.
struct Rule {
  std::span<const Term* const> terms;
};

// Interns terms and rules: what divisibility says about a value. Its owner serialises the calls.
class Rules {
 public:
  explicit Rules(Arena& arena);

  const Rule* nothing() const { return nothing_; }
  const Rule* anything() const { return anything_; }
  const Rule* integers() const { return integers_; }

  const Rule* multiples_of(const Step& step) { return unite({term(step, {})}); }
  const Rule* both(const Rule* a, const Rule* b);
  const Rule* either(const Rule* a, const Rule* b);
  const Rule* complement(const Rule* rule);

  // The union of the terms that are not null.
  const Rule* unite(std::vector<const Term*> terms);

  // Whichever of nothing(), anything() and integers() treats this value as `rule` does.
  const Rule* at(const Rule* rule, const Decimal& value) const;

 private:
  // Null if it would be empty.
  const Term* term(std::optional<Step> step, std::vector<Step> excluded);
  const Term* common_term(const Term& a, const Term& b);

  Arena& arena_;
  InternTable<const Term> terms_;
  InternTable<const Rule> rules_;
  const Rule* nothing_;
  const Rule* anything_;
  const Rule* integers_;
};

}  // namespace guideway::number

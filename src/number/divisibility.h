#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "number/step.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::number {

// The multiples of `step`, or all values if there is none, that no excluded step divides: a
// conjunction of one multipleOf and some negated ones. It is never empty. The excluded steps are
// sorted multiples of `step`, and none divides another.
struct Multiples {
  std::optional<Step> step;
  std::span<const Step> excluded = {};
  // Over all the steps: the significands' least common multiple, and the greatest exponent.
  std::uint64_t modulus = 1;
  std::int64_t greatest_exponent = 0;
  // The least exponent of an excluded step.
  std::int64_t finest_excluded = kFarPlace;

  static Multiples of(std::optional<Step> step, std::span<const Step> excluded);

  bool is_plain() const { return step && step->plain; }
  bool is_everything() const { return !step && excluded.empty(); }
  bool contains(const Decimal& value) const;
};

// What divisibility says about a value, in disjunctive normal form. The options are sorted, and
// none has all the spellings of another.
struct DivisibilityRule {
  std::span<const Multiples* const> options;
};

// Interns rules and their options. Its owner serialises the calls.
class DivisibilityRules {
 public:
  explicit DivisibilityRules(Arena& arena);

  const DivisibilityRule* nothing() const { return nothing_; }
  const DivisibilityRule* anything() const { return anything_; }
  const DivisibilityRule* integers() const { return integers_; }

  const DivisibilityRule* multiples_of(const Step& step) { return unite({intern(step, {})}); }
  const DivisibilityRule* both(const DivisibilityRule* a, const DivisibilityRule* b);
  const DivisibilityRule* either(const DivisibilityRule* a, const DivisibilityRule* b);
  const DivisibilityRule* complement(const DivisibilityRule* rule);

  // The union of the options that are not null.
  const DivisibilityRule* unite(std::vector<const Multiples*> options);

  // Whichever of nothing(), anything() and integers() treats this value as `rule` does.
  const DivisibilityRule* at(const DivisibilityRule* rule, const Decimal& value) const;

 private:
  // Null if it would be empty.
  const Multiples* intern(std::optional<Step> step, std::vector<Step> excluded);
  const Multiples* intersect(const Multiples& a, const Multiples& b);

  Arena& arena_;
  InternTable<const Multiples> multiples_;
  InternTable<const DivisibilityRule> rules_;
  const DivisibilityRule* nothing_;
  const DivisibilityRule* anything_;
  const DivisibilityRule* integers_;
};

}  // namespace guideway::number

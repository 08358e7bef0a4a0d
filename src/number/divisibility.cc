#include "number/divisibility.h"

#include <algorithm>

#include "support/hash.h"
#include "support/work.h"

namespace guideway::number {
namespace {

bool precedes(const Multiples* a, const Multiples* b) {
  if (a->step != b->step) return a->step < b->step;
  return std::ranges::lexicographical_compare(a->excluded, b->excluded);
}

// True only if `outer` has every spelling of `inner`.
bool covers(const Multiples& outer, const Multiples& inner) {
  if (outer.is_plain() && !inner.is_plain()) return false;
  if (outer.step && !(inner.step && outer.step->divides(*inner.step))) return false;
  return std::ranges::all_of(outer.excluded, [&](const Step& divisor) {
    return std::ranges::any_of(inner.excluded, [&](const Step& s) { return s.divides(divisor); });
  });
}

// Drops each item that another makes redundant. Of two that make each other so, the first stays.
template <typename T, typename Replaces>
void drop_redundant(std::vector<T>& items, Replaces replaces) {
  if (items.size() < 2) return;
  std::vector<T> kept;
  for (const T& item : items) {
    spend(1 + kept.size());
    if (std::ranges::any_of(kept, [&](const T& other) { return replaces(other, item); })) continue;
    std::erase_if(kept, [&](const T& other) { return replaces(item, other); });
    kept.push_back(item);
  }
  items = std::move(kept);
}

std::uint64_t hash_step(std::uint64_t hash, const Step& step) {
  return hash_of(hash, step.significand, step.exponent, step.plain);
}

}  // namespace

Multiples Multiples::of(std::optional<Step> step, std::span<const Step> excluded) {
  Multiples multiples{step, excluded, step ? step->significand : 1,
                      step ? step->exponent : -kFarPlace};
  for (const Step& divisor : excluded) {
    multiples.modulus = least_common_multiple(multiples.modulus, divisor.significand);
    multiples.greatest_exponent = std::max(multiples.greatest_exponent, divisor.exponent);
    multiples.finest_excluded = std::min(multiples.finest_excluded, divisor.exponent);
  }
  return multiples;
}

bool Multiples::contains(const Decimal& value) const {
  const auto divides = [&](const Step& s) { return s.divides(value); };
  return (!step || divides(*step)) && std::ranges::none_of(excluded, divides);
}

DivisibilityRules::DivisibilityRules(Arena& arena)
    : arena_(arena),
      multiples_(arena),
      rules_(arena),
      nothing_(unite({})),
      anything_(unite({intern(std::nullopt, {})})),
      integers_(multiples_of({.plain = true})) {}

const DivisibilityRule* DivisibilityRules::both(const DivisibilityRule* a,
                                                const DivisibilityRule* b) {
  if (a == b || a == nothing_ || b == anything_) return a;
  if (b == nothing_ || a == anything_) return b;
  std::vector<const Multiples*> options;
  for (const Multiples* left : a->options) {
    for (const Multiples* right : b->options) options.push_back(intersect(*left, *right));
  }
  return unite(std::move(options));
}

const DivisibilityRule* DivisibilityRules::either(const DivisibilityRule* a,
                                                  const DivisibilityRule* b) {
  if (a == b || a == anything_ || b == nothing_) return a;
  if (b == anything_ || a == nothing_) return b;
  std::vector<const Multiples*> options(a->options.begin(), a->options.end());
  options.insert(options.end(), b->options.begin(), b->options.end());
  return unite(std::move(options));
}

const DivisibilityRule* DivisibilityRules::complement(const DivisibilityRule* rule) {
  if (rule == anything_) return nothing_;
  const DivisibilityRule* result = anything_;
  for (const Multiples* part : rule->options) {
    // An excluded step remembers that it is plain, so that a second complement is plain again.
    std::vector<const Multiples*> outside;
    if (part->step) outside.push_back(intern(std::nullopt, {*part->step}));
    for (const Step& divisor : part->excluded) outside.push_back(intern(divisor, {}));
    result = both(result, unite(std::move(outside)));
  }
  return result;
}

const DivisibilityRule* DivisibilityRules::unite(std::vector<const Multiples*> options) {
  std::erase(options, nullptr);
  std::ranges::sort(options, precedes);
  drop_redundant(options, [](const Multiples* a, const Multiples* b) { return covers(*a, *b); });
  std::uint64_t hash = hash_of();
  for (const Multiples* part : options) hash = hash_mix(hash, part);
  return rules_.intern(
      hash, [&](const DivisibilityRule& rule) { return std::ranges::equal(rule.options, options); },
      [&] { return arena_.make<DivisibilityRule>(arena_.copy(options)); });
}

const DivisibilityRule* DivisibilityRules::at(const DivisibilityRule* rule,
                                              const Decimal& value) const {
  const DivisibilityRule* result = nothing_;
  for (const Multiples* part : rule->options) {
    if (!part->contains(value)) continue;
    if (!part->is_plain()) return anything_;
    result = integers_;
  }
  return result;
}

const Multiples* DivisibilityRules::intern(std::optional<Step> step, std::vector<Step> excluded) {
  spend(1 + excluded.size());
  if (step) {
    for (Step& divisor : excluded) {
      if (divisor.divides(*step)) return nullptr;
      divisor = least_common_multiple(divisor, {step->significand, step->exponent});
    }
  }
  std::ranges::sort(excluded);
  drop_redundant(excluded, [](const Step& a, const Step& b) { return a.divides(b); });
  std::uint64_t hash = step ? hash_step(0, *step) : 0;
  for (const Step& divisor : excluded) hash = hash_step(hash, divisor);
  return multiples_.intern(
      hash,
      [&](const Multiples& t) {
        return t.step == step && std::ranges::equal(t.excluded, excluded);
      },
      [&] { return arena_.make<Multiples>(Multiples::of(step, arena_.copy(excluded))); });
}

const Multiples* DivisibilityRules::intersect(const Multiples& a, const Multiples& b) {
  std::optional<Step> step = a.step ? a.step : b.step;
  if (a.step && b.step) step = least_common_multiple(*a.step, *b.step);
  std::vector<Step> excluded(a.excluded.begin(), a.excluded.end());
  excluded.insert(excluded.end(), b.excluded.begin(), b.excluded.end());
  return intern(step, std::move(excluded));
}

}  // namespace guideway::number

#include "number/rule.h"

#include <algorithm>

#include "support/hash.h"
#include "support/work.h"

namespace guideway::number {
namespace {

bool precedes(const Term* a, const Term* b) {
  if (a->step != b->step) return a->step < b->step;
  return std::ranges::lexicographical_compare(a->excluded, b->excluded);
}

// True only if `outer` has every spelling of `inner`.
bool covers(const Term& outer, const Term& inner) {
  if (outer.is_plain() && !inner.is_plain()) return false;
  if (outer.step && !(inner.step && outer.step->divides(*inner.step))) return false;
  return std::ranges::all_of(outer.excluded, [&](const Step& hole) {
    return std::ranges::any_of(inner.excluded, [&](const Step& s) { return s.divides(hole); });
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

Term Term::of(std::optional<Step> step, std::span<const Step> excluded) {
  Term term{step, excluded, step ? step->significand : 1, step ? step->exponent : -kFarPlace};
  for (const Step& hole : excluded) {
    term.modulus = least_common_multiple(term.modulus, hole.significand);
    term.greatest_exponent = std::max(term.greatest_exponent, hole.exponent);
    term.finest_excluded = std::min(term.finest_excluded, hole.exponent);
  }
  return term;
}

bool Term::contains(const Decimal& value) const {
  const auto divides = [&](const Step& s) { return s.divides(value); };
  return (!step || divides(*step)) && std::ranges::none_of(excluded, divides);
}

Rules::Rules(Arena& arena)
    : arena_(arena),
      terms_(arena),
      rules_(arena),
      nothing_(unite({})),
      anything_(unite({term(std::nullopt, {})})),
      integers_(multiples_of({.plain = true})) {}

const Rule* Rules::both(const Rule* a, const Rule* b) {
  if (a == b || a == nothing_ || b == anything_) return a;
  if (b == nothing_ || a == anything_) return b;
  std::vector<const Term*> terms;
  for (const Term* left : a->terms) {
    for (const Term* right : b->terms) terms.push_back(common_term(*left, *right));
  }
  return unite(std::move(terms));
}

const Rule* Rules::either(const Rule* a, const Rule* b) {
  if (a == b || a == anything_ || b == nothing_) return a;
  if (b == anything_ || a == nothing_) return b;
  std::vector<const Term*> terms(a->terms.begin(), a->terms.end());
  terms.insert(terms.end(), b->terms.begin(), b->terms.end());
  return unite(std::move(terms));
}

const Rule* Rules::complement(const Rule* rule) {
  if (rule == anything_) return nothing_;
  const Rule* result = anything_;
  for (const Term* part : rule->terms) {
    // An excluded step remembers that it is plain, so that a second complement is plain again.
    std::vector<const Term*> outside;
    if (part->step) outside.push_back(term(std::nullopt, {*part->step}));
    for (const Step& hole : part->excluded) outside.push_back(term(hole, {}));
    result = both(result, unite(std::move(outside)));
  }
  return result;
}

const Rule* Rules::unite(std::vector<const Term*> terms) {
  std::erase(terms, nullptr);
  std::ranges::sort(terms, precedes);
  drop_redundant(terms, [](const Term* a, const Term* b) { return covers(*a, *b); });
  std::uint64_t hash = hash_of();
  for (const Term* part : terms) hash = hash_mix(hash, part);
  return rules_.intern(
      hash, [&](const Rule& rule) { return std::ranges::equal(rule.terms, terms); },
      [&] { return arena_.make<Rule>(arena_.copy(terms)); });
}

const Rule* Rules::at(const Rule* rule, const Decimal& value) const {
  const Rule* result = nothing_;
  for (const Term* part : rule->terms) {
    if (!part->contains(value)) continue;
    if (!part->is_plain()) return anything_;
    result = integers_;
  }
  return result;
}

const Term* Rules::term(std::optional<Step> step, std::vector<Step> excluded) {
  spend(1 + excluded.size());
  if (step) {
    for (Step& hole : excluded) {
      if (hole.divides(*step)) return nullptr;
      hole = least_common_multiple(hole, {step->significand, step->exponent});
    }
  }
  std::ranges::sort(excluded);
  drop_redundant(excluded, [](const Step& a, const Step& b) { return a.divides(b); });
  std::uint64_t hash = step ? hash_step(0, *step) : 0;
  for (const Step& hole : excluded) hash = hash_step(hash, hole);
  return terms_.intern(
      hash,
      [&](const Term& t) { return t.step == step && std::ranges::equal(t.excluded, excluded); },
      [&] { return arena_.make<Term>(Term::of(step, arena_.copy(excluded))); });
}

const Term* Rules::common_term(const Term& a, const Term& b) {
  std::optional<Step> step = a.step ? a.step : b.step;
  if (a.step && b.step) step = least_common_multiple(*a.step, *b.step);
  std::vector<Step> excluded(a.excluded.begin(), a.excluded.end());
  excluded.insert(excluded.end(), b.excluded.begin(), b.excluded.end());
  return term(step, std::move(excluded));
}

}  // namespace guideway::number

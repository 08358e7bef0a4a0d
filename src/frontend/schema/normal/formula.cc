#include "frontend/schema/normal/formula.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "support/check.h"
#include "support/flat_set.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

std::array<std::uint64_t, 2> fewest_members(const Formula& formula) {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::failures) return {formula.allowance + 1, 0};
  if (formula.parts.empty()) return {};
  std::array<std::uint64_t, 2> least = formula.parts.front()->fewest_members;
  std::array<std::uint64_t, 2> most = least;
  for (const Formula* part : formula.parts.subspan(1)) {
    for (const std::size_t i : {0, 1}) {
      least[i] = std::min(least[i], part->fewest_members[i]);
      most[i] = std::max(most[i], part->fewest_members[i]);
    }
  }
  if (formula.kind == Kind::negation) return {least[1], least[0]};
  if (formula.kind == Kind::all) return {least[0], most[1]};
  return {formula.kind == Kind::any ? most[0] : 0, least[1]};
}

// Fills in what a formula has from its parts.
void summarise(Formula& formula) {
  std::size_t holding = 0;
  formula.atoms = formula.parts.empty() ? 1 : 0;
  for (const Formula* part : formula.parts) {
    formula.first_slot = std::min(formula.first_slot, part->first_slot);
    formula.last_slot = std::max(formula.last_slot, part->last_slot);
    formula.slot_bits |= part->slot_bits;
    formula.predicate_bits |= part->predicate_bits;
    formula.decision_slot = std::min(formula.decision_slot, part->decision_slot);
    formula.mentions_size |= part->mentions_size;
    formula.mentions_distinct |= part->mentions_distinct;
    formula.atoms = std::min(formula.atoms + part->atoms, Formula::kManyAtoms);
    holding += part->holds_at_end ? 1 : 0;
  }
  formula.fewest_members = fewest_members(formula);
  formula.holds_at_end = formula.parts.empty() || formula.holds_with(holding);
}

std::uint64_t hash_formula(const Formula& formula) {
  std::uint64_t hash = hash_of(formula.kind, formula.assertion.predicate, formula.allowance,
                               formula.first_slot, formula.last_slot);
  for (const Formula* part : formula.parts) hash = hash_mix(hash, part);
  return hash;
}

Formula::Kind connective_of(Predicate::Kind kind) {
  if (kind == Predicate::Kind::all) return Formula::Kind::all;
  if (kind == Predicate::Kind::any) return Formula::Kind::any;
  return kind == Predicate::Kind::one ? Formula::Kind::one : Formula::Kind::negation;
}

}  // namespace

Formulas::Formulas(Arena& arena, Shapes& shapes)
    : arena_(arena),
      shapes_(shapes),
      formulas_(arena),
      false_{.kind = Formula::Kind::any, .holds_at_end = false} {}

bool Formulas::owns(const Formula* formula) const {
  const auto is_same = [&](const Formula& other) { return &other == formula; };
  return formula == &true_ || formula == &false_ ||
         formulas_.find(hash_formula(*formula), is_same) != nullptr;
}

const Formula* Formulas::intern(Formula formula) {
  GUIDEWAY_DCHECK(formula.parts.size() <= kWidest);
  spend(3 + formula.parts.size() / 4);
  summarise(formula);
  const auto matches = [&](const Formula& other) {
    return other.kind == formula.kind && other.assertion == formula.assertion &&
           other.allowance == formula.allowance && other.first_slot == formula.first_slot &&
           other.last_slot == formula.last_slot && std::ranges::equal(other.parts, formula.parts);
  };
  return formulas_.intern(hash_formula(formula), matches, [&] {
    formula.parts = arena_.copy(formula.parts);
    return arena_.make<Formula>(formula);
  });
}

const Formula* Formulas::connect(Formula::Kind kind, std::span<const Formula* const> parts) {
  if (kind == Formula::Kind::negation) return negate(parts.front());
  std::array<const Formula*, kWidest> few;
  std::vector<const Formula*> many(parts.size() > kWidest ? parts.size() : 0);
  const Formula** const first = many.empty() ? few.data() : many.data();
  std::span<const Formula*> open;
  std::size_t holding = 0;
  for (const Formula* part : parts) {
    if (part->is_true()) {
      ++holding;
    } else if (!part->is_false()) {
      open = {first, open.size() + 1};
      open.back() = part;
    } else if (kind == Formula::Kind::all) {
      return constant(false);
    }
  }
  if (kind == Formula::Kind::any && holding > 0) return constant(true);
  if (kind == Formula::Kind::one && holding > 0) {
    return holding == 1 ? negate(connect(Formula::Kind::any, open)) : constant(false);
  }
  if (open.empty()) return constant(kind == Formula::Kind::all);
  if (open.size() > kWidest) return connect_in_groups(kind, open);
  return open.size() == 1 ? open.front() : intern({.kind = kind, .parts = open});
}

// Makes a tree of narrow formulas, so that settling one slot rewrites only a path through it.
// Exactly one part holds if exactly one group has a part that holds, and no group has two.
const Formula* Formulas::connect_in_groups(Formula::Kind kind,
                                           std::span<const Formula* const> parts) {
  const bool is_one = kind == Formula::Kind::one;
  std::vector<const Formula*> groups;
  std::vector<const Formula*> conditions;
  for (std::size_t first = 0; first < parts.size(); first += kWidest) {
    const auto group = parts.subspan(first, std::min(kWidest, parts.size() - first));
    groups.push_back(connect(is_one ? Formula::Kind::any : kind, group));
    if (!is_one) continue;
    conditions.push_back(
        connect(Formula::Kind::any, std::array{connect(kind, group), negate(groups.back())}));
  }
  conditions.push_back(connect(kind, groups));
  return connect(Formula::Kind::all, conditions);
}

const Formula* Formulas::negate(const Formula* formula) {
  if (formula->is_true() || formula->is_false()) return constant(formula->is_false());
  if (formula->kind == Formula::Kind::negation) return formula->parts.front();
  return intern({.kind = Formula::Kind::negation, .parts = {&formula, 1}});
}

const Formula* Formulas::failures(std::uint64_t first, std::uint64_t last, Assertion assertion,
                                  std::uint64_t allowance, bool required) {
  if (shapes_.refine(shapes_.anything(), !assertion) == shapes_.nothing()) return constant(true);
  return intern({.kind = Formula::Kind::failures,
                 .assertion = assertion,
                 .allowance = allowance,
                 .first_slot = first,
                 .last_slot = last,
                 .slot_bits = Formula::bits_of(first, last),
                 .predicate_bits = shapes_.facts(assertion.predicate).bit,
                 .decision_slot = required ? first : first | Formula::kOptional});
}

const Formula* Formulas::size_at_most(std::uint64_t size) {
  if (size == kNoLimit) return constant(true);
  return intern({.kind = Formula::Kind::size, .allowance = size, .mentions_size = true});
}

const Formula* Formulas::distinct() {
  return intern({.kind = Formula::Kind::distinct, .mentions_distinct = true});
}

const Formula* Formulas::translate(std::span<const Assertion> assertions, json::Kind kind,
                                   const std::function<const Formula*(const Predicate&)>& leaf) {
  std::unordered_map<const Predicate*, const Formula*> known;
  const auto visit = [&](const auto& self, const Predicate* predicate) -> const Formula* {
    predicate = shapes_.without_values(predicate, kind);
    if (!shapes_.may_hold({predicate, true}, kind)) return constant(false);
    if (!shapes_.may_hold({predicate, false}, kind)) return constant(true);
    if (const auto found = known.find(predicate); found != known.end()) return found->second;
    if (predicate->parts.empty()) return known[predicate] = leaf(*predicate);
    const Nested nested;
    std::vector<const Formula*> parts;
    for (const Predicate* part : predicate->parts) parts.push_back(self(self, part));
    return known[predicate] = connect(connective_of(predicate->kind), parts);
  };
  std::vector<const Formula*> parts;
  for (const Assertion assertion : assertions) {
    const Formula* formula = visit(visit, assertion.predicate);
    parts.push_back(assertion.holds ? formula : negate(formula));
  }
  return connect(Formula::Kind::all, parts);
}

// Puts replace(atom) in place of each atom for which concerns(atom) holds. concerns() must also
// hold for every formula around such an atom, since the walk goes nowhere else.
template <typename Concerns, typename Replace>
const Formula* Formulas::rewrite(const Formula* formula, Concerns concerns, Replace replace) {
  if (!concerns(*formula)) return formula;
  const std::uint64_t visit = ++visit_;
  const auto step = [&](const auto& self, const Formula* node) -> const Formula* {
    if (node->visit == visit) return node->rewritten;
    const Formula* result = node;
    if (node->parts.empty()) {
      result = replace(*node);
    } else {
      const Nested nested;
      spend(1 + node->parts.size() / 4);
      std::array<const Formula*, kWidest> parts;
      bool changed = false;
      for (std::size_t i = 0; i < node->parts.size(); ++i) {
        parts[i] = concerns(*node->parts[i]) ? self(self, node->parts[i]) : node->parts[i];
        changed |= parts[i] != node->parts[i];
      }
      if (changed) result = connect(node->kind, std::span(parts).first(node->parts.size()));
    }
    node->visit = visit;
    return node->rewritten = result;
  };
  return step(step, formula);
}

const Formula* Formulas::close(const Formula* formula, std::uint64_t first, std::uint64_t last) {
  return rewrite(
      formula, [&](const Formula& node) { return node.touches(first, last); },
      [&](const Formula& atom) { return atom.last_slot <= last ? constant(true) : &atom; });
}

const Formula* Formulas::assume(const Formula* formula, std::uint64_t slot, Assertion fact,
                                bool is_last) {
  const auto replace = [&](const Formula& atom) {
    if (atom.assertion.predicate != fact.predicate) return &atom;
    const bool fails = atom.assertion != fact;
    if (fails && atom.allowance == 0) return constant(false);
    if (is_last && atom.last_slot == slot) return constant(true);
    return fails ? failures(atom.first_slot, atom.last_slot, atom.assertion, atom.allowance - 1)
                 : &atom;
  };
  const std::uint64_t bit = shapes_.facts(fact.predicate).bit;
  const auto concerns = [&](const Formula& node) {
    return (node.predicate_bits & bit) != 0 && node.touches(slot, slot);
  };
  return rewrite(formula, concerns, replace);
}

const Formula* Formulas::assume_repeatedly(const Formula* formula, std::uint64_t slot,
                                           Assertion fact, std::uint64_t times) {
  const auto replace = [&](const Formula& atom) {
    if (atom.assertion.predicate != fact.predicate || atom.assertion.holds == fact.holds)
      return &atom;
    if (atom.allowance < times) return constant(false);
    return failures(atom.first_slot, atom.last_slot, atom.assertion, atom.allowance - times);
  };
  return rewrite(
      formula, [&](const Formula& node) { return node.touches(slot, slot); }, replace);
}

const Formula* Formulas::repeat_item(const Formula* formula) {
  return rewrite(
      formula, [](const Formula& node) { return node.mentions_distinct; },
      [&](const Formula& /*atom*/) { return constant(false); });
}

bool Formulas::holds_at_end(const Formula* formula, std::uint64_t size) {
  return rewrite(
             formula, [](const Formula& node) { return node.mentions_size; },
             [&](const Formula& atom) { return constant(size <= atom.allowance); })
      ->holds_at_end;
}

std::vector<const Predicate*> Formulas::predicates_at(const Formula* formula, std::uint64_t slot) {
  std::vector<const Predicate*> predicates;
  FlatSet<const Predicate*> seen;
  for (const Formula* atom : atoms_at(formula, slot, slot)) {
    if (seen.insert(atom->assertion.predicate)) predicates.push_back(atom->assertion.predicate);
  }
  return predicates;
}

std::vector<const Formula*> Formulas::atoms_at(const Formula* formula, std::uint64_t first,
                                               std::uint64_t last) {
  std::vector<const Formula*> atoms;
  rewrite(
      formula, [&](const Formula& node) { return node.touches(first, last); },
      [&](const Formula& atom) { return atoms.emplace_back(&atom); });
  return atoms;
}

}  // namespace guideway::schema

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "frontend/schema/normal/shape.h"

namespace guideway::schema {

// What the rest of an array or an object must still satisfy, beyond its form's table: negations,
// alternatives, and "some member must" conditions. It stays a formula instead of being multiplied
// out, and shrinks as members are written.
//
// It speaks of slots. An array's slots are its indices; an object's are its named keys and its
// classes of other keys. "Member" here means an item too. The formulas without parts, other than
// true and false, are its *atoms*.
struct Formula {
  enum class Kind : std::uint8_t {
    all,
    any,
    one,
    negation,
    failures,  // Of the members to come in the slots, at most `allowance` fail `assertion`.
    size,      // The object ends with at most `allowance` members.
    distinct,  // No item to come equals an earlier one.
  };
  enum class Verdict : std::uint8_t { unknown, satisfiable, unsatisfiable };

  Kind kind = Kind::all;
  std::span<const Formula* const> parts = {};
  Assertion assertion = {};
  std::uint64_t allowance = 0;
  // The slots of a `failures` formula, or the span of those of all that are inside this one.
  std::uint64_t first_slot = kNoLimit;
  std::uint64_t last_slot = 0;
  // Bloom filters of the slots and the predicates of those formulas.
  std::uint64_t slot_bits = 0;
  std::uint64_t predicate_bits = 0;
  // The slot that a search should settle first, with kOptional added if it may stay empty.
  std::uint64_t decision_slot = kNoLimit;
  // At least so many members must follow for it to fail, and for it to hold.
  std::array<std::uint64_t, 2> fewest_members = {};
  std::uint32_t atoms = 0;   // How many atoms it has, repeats included, up to kManyAtoms.
  bool holds_at_end = true;  // Its value if no member follows, taking `size` atoms as true.
  bool mentions_size = false;
  bool mentions_distinct = false;

  mutable Verdict verdict = Verdict::unknown;  // What ObjectSearch found.
  mutable bool holds_in_model = false;
  mutable std::uint64_t model_version = 0;  // The version of the SatModel for which that is so.
  // The last rewrite that reached it, and the result. A shared part is thus rewritten once.
  mutable std::uint64_t visit = 0;
  mutable const Formula* rewritten = nullptr;

  static constexpr std::uint64_t kOptional = std::uint64_t{1} << 62;
  static constexpr std::uint32_t kManyAtoms = 16;

  bool is_true() const { return kind == Kind::all && parts.empty(); }
  bool is_false() const { return kind == Kind::any && parts.empty(); }
  // The value of a formula with parts, so many of which hold.
  bool holds_with(std::size_t holding) const {
    if (kind == Kind::all) return holding == parts.size();
    return kind == Kind::any ? holding > 0 : holding == (kind == Kind::one ? 1 : 0);
  }
  // False only if no atom speaks of any of these slots.
  bool touches(std::uint64_t first, std::uint64_t last) const {
    return first_slot <= last && first <= last_slot && (slot_bits & bits_of(first, last)) != 0;
  }
  static std::uint64_t bits_of(std::uint64_t first, std::uint64_t last) {
    const std::uint64_t run = ~std::uint64_t{0} >> (63 - std::min<std::uint64_t>(last - first, 63));
    return std::rotl(run, static_cast<int>(first % 64));
  }
};

// Interns the formulas of one form, in the arena. Constants are folded as a formula is made, so a
// part is never true or false. The functions that take a formula return what is left of it after
// some event, and rebuild only the paths to the atoms that the event concerns.
class Formulas {
 public:
  Formulas(Arena& arena, Shapes& shapes);

  const Formula* constant(bool value) const { return value ? &true_ : &false_; }

  // For debug checks: whether the formula was made here.
  bool owns(const Formula* formula) const;

  const Formula* connect(Formula::Kind kind, std::span<const Formula* const> parts);
  const Formula* negate(const Formula* formula);
  // `required` says that the one slot is sure to be filled, so a search should decide it first.
  const Formula* failures(std::uint64_t first, std::uint64_t last, Assertion assertion,
                          std::uint64_t allowance = 0, bool required = false);
  const Formula* size_at_most(std::uint64_t size);
  const Formula* distinct();

  // The conjunction of the assertions, for values of one kind. `leaf` translates predicates without
  // parts.
  const Formula* translate(std::span<const Assertion> assertions, json::Kind kind,
                           const std::function<const Formula*(const Predicate&)>& leaf);

  // No more members come in these slots.
  const Formula* close(const Formula* formula, std::uint64_t first, std::uint64_t last);

  // A member in `slot` turns out to meet `fact`. If `is_last`, no other follows it in that slot.
  const Formula* assume(const Formula* formula, std::uint64_t slot, Assertion fact, bool is_last);

  // So many items from `slot` on meet `fact`. All those slots must be alike.
  const Formula* assume_repeatedly(const Formula* formula, std::uint64_t slot, Assertion fact,
                                   std::uint64_t times);

  // An item equals an earlier one.
  const Formula* repeat_item(const Formula* formula);

  // Whether it holds if no member follows and there are `size` in all.
  bool holds_at_end(const Formula* formula, std::uint64_t size);

  // The predicates that it asks about the slot, each once.
  std::vector<const Predicate*> predicates_at(const Formula* formula, std::uint64_t slot);

  // Its `failures` formulas that speak of any of these slots, each once.
  std::vector<const Formula*> atoms_at(const Formula* formula, std::uint64_t first,
                                       std::uint64_t last);

 private:
  // No formula has more parts than this. A wider one is made as a tree.
  static constexpr std::size_t kWidest = 12;

  const Formula* connect_in_groups(Formula::Kind kind, std::span<const Formula* const> parts);
  const Formula* intern(Formula formula);
  template <typename Concerns, typename Replace>
  const Formula* rewrite(const Formula* formula, Concerns concerns, Replace replace);

  Arena& arena_;
  Shapes& shapes_;
  InternTable<const Formula> formulas_;
  Formula true_;
  Formula false_;
  std::uint64_t visit_ = 0;
};

}  // namespace guideway::schema

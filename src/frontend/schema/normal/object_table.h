#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/normal_form.h"
#include "grammar/bit_tree.h"

namespace guideway::schema {

// A key that the schema names, or a class of other keys that no predicate tells apart. Every key
// that an object may have belongs to exactly one slot.
struct Slot {
  std::string_view name = {};
  // Null for a name. For a class, its keys: those in this language that have no named slot.
  const regular::Expr* keys = nullptr;
  std::uint64_t capacity = 1;  // How many keys it has, up to kPlenty.
  Shape* value = nullptr;      // What a member in it may hold, before the formula has its say.
  bool required = false;
  // For an ordered name: the first required one from here on, or else the number of ordered names.
  std::uint32_t next_required = 0;
  std::uint32_t rank = 0;  // For a name: its place in the order of declaration.
};

// The objects of one branch: what each key may hold, and a formula for all else. It is immutable,
// and its slots lie in the workspace's arena.
struct ObjectTable {
  // The names that must come in order are [0, ordered). The names that may follow those in any
  // order are [ordered, named). The rest are the classes, which follow the ordered names too.
  std::span<const Slot> slots;
  std::uint32_t ordered = 0;
  std::uint32_t named = 0;
  std::uint32_t required = 0;  // How many slots are required.
  std::uint64_t min_size = 0;
  std::uint64_t max_size = kNoLimit;
  // The sizes at which a `size` atom of the formula turns from true to false.
  std::span<const std::uint64_t> size_thresholds;
  const Formula* formula = nullptr;
  bool sizes_matter = false;      // An object with all its required keys may have a wrong size.
  bool has_scarce_class = false;  // Some class has fewer than kPlenty keys, and so may run out.
  bool closed_by_option = false;  // It has no classes because of the option close_objects.

  // The unordered names may also come among the ordered ones, which are then all required.
  bool interleaves = false;

  bool is_class(std::uint64_t slot) const { return slot >= named; }
  // The ordered slots before this one can no longer come once a key of the slot has.
  std::uint32_t passed_by(std::uint32_t slot, std::uint32_t next) const {
    return interleaves && slot >= ordered ? next : std::min(slot, ordered);
  }

  // How many of a class's keys are unused, given ObjectProgress::taken. One for a name.
  std::uint64_t keys_left(std::span<const std::uint64_t> taken, std::uint64_t slot) const {
    return slots[slot].capacity - (is_class(slot) && !taken.empty() ? taken[slot - named] : 0);
  }
};

// How far an object has been written, in terms of its table. It does not hold the text of keys that
// came from classes. It is cheap to copy, since all that it points to is immutable and in the
// arena.
struct ObjectProgress {
  const Formula* rest = nullptr;  // What the members to come must still satisfy.
  std::uint32_t next = 0;         // The first ordered slot that has not been passed.
  std::uint32_t required = 0;     // How many required keys are still to come.
  std::uint64_t size = 0;         // The members so far. It stops growing once it cannot matter.
  const grammar::BitTree* used =
      nullptr;                      // The unordered names that are written or passed, if any.
  std::uint64_t used_hash = 0;      // A sum over those, so their order does not change it.
  std::uint32_t used_optional = 0;  // How many of them are not required.
  // How many keys have come from each scarce class. Empty if the table has no such class.
  std::span<const std::uint64_t> taken = {};

  bool operator==(const ObjectProgress& other) const;
  std::uint64_t hash() const;
};

// The table's formula is interned in `formulas`.
ObjectTable make_object_table(NormalForm& normal, Formulas& formulas, const Branch& branch,
                              bool stays_open);

}  // namespace guideway::schema

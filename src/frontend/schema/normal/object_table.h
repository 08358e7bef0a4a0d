#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// A named key, or a class of other keys that no term tells apart.
struct Slot {
  std::string_view name = {};
  const regular::Expr* keys = nullptr;  // A class's keys, less the named ones. Null for a name.
  std::uint64_t capacity = 1;           // How many keys it has, up to kPlenty.
  Shape* value = nullptr;
  bool required = false;
  // For an ordered name: the first required one from here on, or else the number of ordered names.
  std::uint32_t next_required = 0;
};

// The objects of one branch: what each key may hold, and a formula for all else.
struct ObjectTable {
  // The names that must come in order, then those that may follow in any order, then the classes.
  std::span<const Slot> slots;
  std::uint32_t ordered = 0;
  std::uint32_t named = 0;
  std::uint64_t min_size = 0;
  std::uint64_t max_size = kNoLimit;
  std::span<const std::uint64_t> turning_sizes;  // Where the formula's view of the size changes.
  const Formula* formula = nullptr;
  bool closed_by_option = false;
};

ObjectTable make_object_table(NormalForm& normal, Formulas& formulas, const Branch& branch);

}  // namespace guideway::schema

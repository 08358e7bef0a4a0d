#pragma once

#include <span>
#include <vector>

#include "frontend/schema/normal/object_table.h"

namespace guideway::schema {

struct KeyClass {
  Slot slot;
  std::vector<const regular::Expr*> within;  // The languages of terms that hold all of its keys.
};

// Makes each class lie wholly inside or outside the language of each `members` term. With `apply`,
// the terms also narrow the values. Classes that can hold no value are dropped at once, which keeps
// their number low.
void split_classes(NormalForm& normal, std::vector<KeyClass>& classes,
                   std::span<const Assertion> members, bool apply);

}  // namespace guideway::schema

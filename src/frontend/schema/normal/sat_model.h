#pragma once

#include <cstdint>
#include <span>

#include "frontend/schema/normal/object_table.h"

namespace guideway::schema {

// A model, in the sense of SAT solving: an assignment that gives each of an object's slots one
// member or none. ObjectSearch keeps its last solution here. The next formula differs little, so
// the model mostly satisfies that too, or else shows which slot to decide first.
//
// A slot holds a set of values, not one. When an atom asks about the slot, the set is narrowed to
// the values that give one answer, so all the answers given are true of any value that is left.
class SatModel {
 public:
  SatModel(NormalForm& normal, const ObjectTable& table);

  // Null leaves the slot empty. The values must be satisfiable.
  void fill(std::uint64_t slot, Shape* values);

  // Whether the model satisfies a formula that mentions no size. Results are cached on the
  // formula's parts until the next change, so it takes time only for the parts that are new.
  bool satisfies(const Formula& formula);

  // A slot of a part that keeps the formula from holding.
  std::uint64_t failing_slot(const Formula& formula);

 private:
  bool holds(const Formula& formula);
  bool holds(Assertion assertion, Shape*& values);

  NormalForm& normal_;
  std::span<Shape*> values_;   // By slot. Null for an empty one.
  std::uint64_t version_ = 1;  // It changes whenever a slot is filled.
  bool is_real_ = true;        // False if a slot was found to have no value that can be written.
};

}  // namespace guideway::schema

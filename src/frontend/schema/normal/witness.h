#pragma once

#include <cstdint>
#include <span>

#include "frontend/schema/normal/object_table.h"

namespace guideway::schema {

// One way to fill an object's slots, each with one member at most. A search keeps its last success
// here: the next formula differs little, so it mostly holds too, or fails in just one part.
class Witness {
 public:
  Witness(NormalForm& normal, const ObjectTable& table);

  // Null leaves the slot empty. The values must be satisfiable.
  void fill(std::uint64_t slot, Shape* values);

  // For a formula that mentions no size. It takes time for the parts that are new since the last
  // change.
  bool satisfies(const Formula& formula);

  // A slot of a part that keeps the formula from holding.
  std::uint64_t culprit(const Formula& formula);

 private:
  bool holds(const Formula& formula);
  bool holds(Assertion claim, Shape*& values);

  NormalForm& normal_;
  std::span<Shape*> values_;  // Each narrows as it is asked about, to keep the answers true.
  std::uint64_t version_ = 1;
  bool is_real_ = true;  // False if a slot was found to have no value that can be written.
};

}  // namespace guideway::schema

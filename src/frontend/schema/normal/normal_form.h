#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frontend/schema/normal/formula.h"
#include "frontend/schema/normal/scalars.h"
#include "frontend/schema/normal/shape.h"
#include "grammar/workspace.h"
#include "guideway/error.h"

namespace guideway::schema {

// More values than any output can use up.
inline constexpr std::uint64_t kPlenty = std::uint64_t{1} << 40;

// How many distinct values there are, up to kPlenty.
struct Count {
  std::uint64_t at_least = 0;
  bool exact = true;

  void add(Count other);
  void multiply(Count other);
};

// One way to write a member: a class of values, and what is left to satisfy after any of them.
struct Move {
  Shape* value;
  const Formula* rest;
};

// A schema's meaning, for each JSON type, in a form that is closed under and, or and not. All of it
// is made on demand.
class NormalForm {
 public:
  NormalForm(grammar::Workspace& workspace, const json::Value& document, bool any_order,
             bool close_objects);

  grammar::Workspace& workspace() const { return workspace_; }
  Shapes& shapes() { return shapes_; }
  Scalars& scalars() { return scalars_; }
  bool any_order() const { return any_order_; }
  bool close_objects() const { return close_objects_; }

  // A shape's objects, or arrays, are the union of these. Some may be unsatisfiable.
  std::span<ObjectForm* const> objects(Shape& shape);
  std::span<ArrayForm* const> arrays(Shape& shape);

  // Whether some member can be written. This is a least fixed point: while a shape is being
  // decided, it is assumed to be empty.
  bool is_satisfiable(Shape* shape) {
    return shape->verdict == Shape::Verdict::satisfiable || decide(*shape);
  }

  // How often that assumption has been made. A negative result may be kept only if this did not
  // change while it was worked out.
  std::uint64_t assumptions() const { return assumptions_; }

  bool is_deciding() const { return deciding_ != 0; }

  Count count(Shape* shape);

  // The `unique` terms for which an array was left out because its items could not be counted.
  void note_uncountable(const Predicate& unique) { uncountable_.push_back(unique.min); }
  const std::vector<std::uint64_t>& uncountable() const { return uncountable_; }

  // Works out the forms that are nearest a shape, which would otherwise wait for an output.
  void explore(Shape* start);

  // Divides the values for a slot by what they leave of a formula. Each class is satisfiable. If
  // `is_last`, no other member can follow in that slot.
  std::vector<Move> divide(Formulas& formulas, const Formula* formula, std::uint64_t slot,
                           Shape* values, bool is_last);

  // Where the term is, or else the root.
  Location locate(const Predicate& term) const { return scalars_.locate(term); }

 private:
  bool decide(Shape& shape);
  bool has_container(Shape& shape);
  Count count_once(Shape& shape);
  void settle_guesses(std::size_t first, Shape::Verdict verdict);

  grammar::Workspace& workspace_;
  bool any_order_;
  bool close_objects_;
  Shapes shapes_;
  Scalars scalars_;
  std::vector<Shape*> guesses_;  // Shapes found empty on the strength of an assumption.
  std::vector<std::uint64_t> uncountable_;
  std::uint64_t assumptions_ = 0;
  std::size_t deciding_ = 0;
};

}  // namespace guideway::schema

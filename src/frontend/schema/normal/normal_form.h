#pragma once

// The meaning of a schema's predicates: which values satisfy them, and how to write such a value
// piece by piece without meeting a dead end.
//
// The unit is the Shape (shape.h), a conjunction of predicates that each hold or fail. A shape's
// values are kept apart by JSON type, each in a form that is closed under and, or and not:
//
//   null, booleans   one bit each
//   strings          a regular language, with listed exceptions    scalars.h
//   numbers          a number::Set                                 scalars.h
//   arrays           a union of ArrayForms                         array_form.h
//   objects          a union of ObjectForms                        object_form.h
//
// There is one form for each alternative that the author wrote (branches.h). Other Boolean
// structure stays a Formula (formula.h) inside the form, since multiplying it out would take
// exponential space. The items and members of a form have shapes again. Everything is made on
// demand and kept, so a part of a schema that no output reaches costs next to nothing.
//
// Recursive schemas. A value is finite, so satisfiability is a least fixed point: a shape that is
// asked about while it is being decided is *assumed* to be empty. Thus "satisfiable" is always
// final, since it rests on a real value, but "empty" is provisional until the outermost question is
// answered. Any cache of a negative result, here or in the forms, must follow one rule: read
// assumptions() before and after the work, and keep the result only if it did not change.
//
// Memory. The NormalForm, its shapes and its forms all lie in the workspace's arena, and live as
// long as the program. Languages and number sets belong to the shared stores.
//
// Threads. Nothing here takes a lock, and nearly every call fills a cache. Callers hold the
// program's lock, both while the schema is compiled and while its states are expanded.
//
// Limits. Any call may throw from spend(), Nested or the arena. The caches then hold only finished
// results, so the same question can be asked again.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "frontend/schema/normal/formula.h"
#include "frontend/schema/normal/scalars.h"
#include "frontend/schema/normal/shape.h"
#include "grammar/workspace.h"
#include "guideway/error.h"
#include "guideway/json_options.h"

namespace guideway::schema {

// More values than any output can use up.
inline constexpr std::uint64_t kPlenty = std::uint64_t{1} << 40;

// How many distinct values there are, up to kPlenty. Unless it is `exact`, there may be more.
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

// It returns true to be shown no more.
using MoveVisitor = std::function<bool(const Move&)>;

class NormalForm {
 public:
  NormalForm(grammar::Workspace& workspace, const json::Value& document, KeyOrder key_order,
             bool close_objects);

  grammar::Workspace& workspace() const { return workspace_; }
  Shapes& shapes() { return shapes_; }
  Scalars& scalars() { return scalars_; }
  KeyOrder key_order() const { return key_order_; }
  bool close_objects() const { return close_objects_; }

  // A shape's objects, or arrays, are the union of these. Some may be unsatisfiable.
  std::span<ObjectForm* const> objects(Shape& shape);
  std::span<ArrayForm* const> arrays(Shape& shape);

  // Whether some value of the shape can be written. While is_deciding(), a false result may rest on
  // an assumption and is provisional.
  bool is_satisfiable(Shape* shape) { return shape->is_known_satisfiable() || decide(*shape); }

  // How often a shape has been assumed empty, or a lower bound has stood in for its count.
  std::uint64_t assumptions() const { return assumptions_; }

  // Whether a call of is_satisfiable() or count() is under way, or answers are otherwise not final.
  bool is_deciding() const { return deciding_ != 0 || trusts_containers_; }

  // How many distinct values of the shape can be written.
  Count count(Shape* shape);

  // Records that an array was left out because the items of this `unique` predicate could not be
  // counted. The caller must then read the schema again, with those keywords marked uncountable.
  void note_uncountable(const Predicate& unique) { uncountable_.push_back(unique.min); }
  const std::vector<std::uint64_t>& uncountable() const { return uncountable_; }

  // Works out the forms of the few thousand shapes nearest to `start`, which would otherwise wait
  // for an output. An uncountable set among them is then reported when the schema is compiled.
  void explore(Shape* start);

  // Divides the values for a slot into disjoint classes, by what they leave of a formula. Each
  // class is satisfiable, and values that make the formula false are left out. If `is_last`, no
  // other member can follow in that slot. Returns whether the visitor has stopped it.
  bool divide(Formulas& formulas, const Formula* formula, std::uint64_t slot, Shape* values,
              bool is_last, const MoveVisitor& visit);

  // Where the predicate is in the document, or else the root.
  Location locate(const Predicate& predicate) const { return scalars_.locate(predicate); }

 private:
  bool decide(Shape& shape);
  bool has_no_object(ObjectForm& form);
  bool has_container(Shape& shape);
  Count count_once(Shape& shape);
  // Gives the verdict to the provisional shapes from position `first` on, and forgets them.
  void settle_provisional(std::size_t first, Shape::Verdict verdict);

  grammar::Workspace& workspace_;
  KeyOrder key_order_;
  bool close_objects_;
  Shapes shapes_;
  Scalars scalars_;
  std::vector<Shape*> provisional_;  // Shapes found empty on the strength of an assumption.
  std::vector<std::uint64_t> uncountable_;
  std::uint64_t assumptions_ = 0;
  bool trusts_containers_ = false;  // Every shape that may be an array or an object has a value.
  std::size_t deciding_ = 0;        // How many shapes are being decided or counted.
};

}  // namespace guideway::schema

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/schema/normal/object_table.h"

namespace guideway::schema {

class SatModel;

// Decides whether an object can still be finished, which is a satisfiability problem.
//
// The search is in the manner of DPLL. It picks a slot that the formula mentions, tries leaving it
// empty and each class of values for it, and simplifies the formula accordingly. It never branches
// on any other slot: those keys can only make up the size, so it is enough to count them. The order
// of keys plays no part either, since any set of keys that have not been passed can be written in
// the table's order.
//
// Two caches apply when the answer depends on the formula alone, that is, when neither sizes nor
// scarce classes matter. The answer is kept on the Formula, and for a large formula the last
// solution is kept in a SatModel and tried first.
//
// It is a part of one ObjectForm, whose table and formulas it refers to.
class ObjectSearch {
 public:
  // A state of the search: an ObjectProgress with the order of keys left out.
  struct Node {
    const Formula* rest;
    std::uint64_t size;
    std::uint64_t required;  // How many required keys are still to come.
    std::uint64_t spare;     // How many optional keys can still be added. Zero unless sizes matter.
    std::vector<std::uint64_t> taken;  // As in ObjectProgress.
  };

  ObjectSearch(NormalForm& normal, Formulas& formulas, const ObjectTable& table)
      : normal_(normal), formulas_(formulas), table_(table) {}

  Node node_at(const ObjectProgress& progress);

  // Decides that no more keys come from an optional slot.
  void skip(Node& node, std::uint64_t slot);

  // Up to `most` of the classes of values for a key from the slot after which the object can be
  // finished. Two of them may share values, but then they share no object.
  std::vector<Move> moves(const Node& node, std::uint64_t slot, std::uint64_t most = kNoLimit);

  // Whether some members can be added that complete a valid object.
  bool can_finish(Node node);

  // Prefix sums over the named slots: element i is the number of optional names before slot i that
  // have a value to write. There is one more element than names, or none unless sizes matter.
  std::span<const std::uint32_t> spare_sums();

 private:
  class Query;

  // Shows all the classes, whether or not they lead to an end. It returns as NormalForm::divide().
  bool divide(const Node& node, std::uint64_t slot, const MoveVisitor& visit);
  // The node after a key from the slot, with a value from one of those classes.
  Node take(Node node, std::uint64_t slot, const Move& move);
  // The named slot that best decides which of a formula's many demands on another one apply.
  std::optional<std::uint64_t> find_discriminator(const Formula* formula, std::uint64_t slot);
  bool divide_by_cases(const Formula* formula, std::uint64_t slot, std::uint64_t discriminator,
                       const MoveVisitor& visit);
  // What the slot adds to Node::spare.
  std::uint64_t spare_keys(std::span<const std::uint64_t> taken, std::uint64_t slot);

  NormalForm& normal_;
  Formulas& formulas_;
  const ObjectTable& table_;
  SatModel* model_ = nullptr;  // Made by the first query about a large formula.
  std::span<const std::uint32_t> spare_sums_;
};

}  // namespace guideway::schema

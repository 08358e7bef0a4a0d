#include "frontend/schema/normal/object_search.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "frontend/schema/normal/sat_model.h"
#include "support/check.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::schema {

// One call of can_finish(): a depth-first search with an explicit stack.
class ObjectSearch::Query {
 public:
  explicit Query(ObjectSearch& search)
      : search_(search),
        table_(search.table_),
        by_formula_(!table_.sizes_matter && !table_.has_scarce_class) {}

  bool run(Node start) {
    const Formula* goal = start.rest;
    const std::uint64_t assumptions = search_.normal_.assumptions();
    if (by_formula_ && goal->atoms == Formula::kManyAtoms && !search_.normal_.is_deciding()) {
      Arena& arena = search_.normal_.workspace().arena;
      if (search_.model_ == nullptr) search_.model_ = arena.make<SatModel>(search_.normal_, table_);
      model_ = search_.model_;
    }
    bool found = reach(std::move(start), {});
    while (!found && !pending_.empty()) {
      const Pending next = std::move(pending_.back());
      pending_.pop_back();
      path_.resize(next.depth);
      path_.push_back(next.decision);
      found = expand(next.node);
    }
    if (by_formula_ && found) goal->verdict = Formula::Verdict::satisfiable;
    if (by_formula_ && !found && assumptions == search_.normal_.assumptions()) {
      // The search was exhaustive and assumed nothing, so every formula that it met is
      // unsatisfiable.
      for (const Key& key : seen_) std::get<0>(key)->verdict = Formula::Verdict::unsatisfiable;
    }
    return found;
  }

 private:
  using Key = std::tuple<const Formula*, std::uint64_t, std::uint64_t, std::uint64_t,
                         std::vector<std::uint64_t>>;

  // What the search put in a slot. Null values leave the slot empty.
  struct Decision {
    std::uint64_t slot = kNoLimit;
    Shape* values = nullptr;
  };

  struct Pending {
    Node node;
    Decision decision;
    std::size_t depth;
  };

  // Returns whether the object can plainly be finished from the node. If so, the decisions that led
  // here become the model for the next query.
  bool reach(Node node, Decision decision) {
    if (!is_plainly_live(node, decision)) return false;
    if (model_ == nullptr) return true;
    path_.push_back(decision);
    for (const Decision& made : path_) {
      if (made.slot != kNoLimit) model_->fill(made.slot, made.values);
    }
    return true;
  }

  // Answers from caches and from counting where it can. If that leaves the question open, it queues
  // the node, unless it was seen before, and returns false.
  bool is_plainly_live(Node& node, Decision decision) {
    spend(4);
    const Formula* rest = node.rest;
    if (rest->is_false() || rest->verdict == Formula::Verdict::unsatisfiable) return false;
    if (rest->verdict == Formula::Verdict::satisfiable) return true;
    if (table_.sizes_matter) {
      const std::uint64_t fewest = node.size + node.required;
      const std::uint64_t least = std::max(fewest, table_.min_size);
      const std::uint64_t most = std::min(fewest + node.spare, table_.max_size);
      if (least > most) return false;
      if (rest->decision_slot == kNoLimit) return some_size_fits(rest, least, most);
      if (least == fewest && needs_no_more(rest, fewest)) return true;
    } else {
      if (needs_no_more(rest, 0) || (model_ != nullptr && model_->satisfies(*rest))) return true;
      node.size = node.required = 0;
    }
    if (seen_.emplace(rest, node.size, node.required, node.spare, node.taken).second) {
      spend(12);
      pending_.push_back({std::move(node), decision, path_.size()});
    }
    return false;
  }

  // Whether the formula holds if only the required keys follow, whatever their values are.
  bool needs_no_more(const Formula* rest, std::uint64_t size) {
    return rest->decision_slot >= Formula::kOptional && search_.formulas_.holds_at_end(rest, size);
  }

  // For a formula that speaks of the size alone. Its value changes only at the thresholds.
  bool some_size_fits(const Formula* rest, std::uint64_t least, std::uint64_t most) {
    const auto fits = [&](std::uint64_t size) {
      return size >= least && size <= most && search_.formulas_.holds_at_end(rest, size);
    };
    return fits(least) || std::ranges::any_of(table_.size_thresholds, fits);
  }

  // Branches on one slot: it stays empty, or it gets a value of one of its classes.
  bool expand(const Node& node) {
    const std::uint64_t slot = model_ != nullptr ? model_->failing_slot(*node.rest)
                                                 : node.rest->decision_slot & ~Formula::kOptional;
    GUIDEWAY_DCHECK(slot < table_.slots.size());
    const auto changes_nothing = [&](const Move& move) { return move.rest == node.rest; };
    if (!table_.slots[slot].required) {
      Node skipped = node;
      search_.skip(skipped, slot);
      // Keys of a class that leave the formula as it is are never tried, so they stay spare: they
      // can still make up the size.
      if (table_.sizes_matter && search_.divide(node, slot, changes_nothing)) {
        skipped.spare = node.spare;
      }
      if (reach(std::move(skipped), {slot})) return true;
    }
    return search_.divide(node, slot, [&](const Move& move) {
      return !changes_nothing(move) && reach(search_.take(node, slot, move), {slot, move.value});
    });
  }

  ObjectSearch& search_;
  const ObjectTable& table_;
  bool by_formula_;            // The answer depends on the formula alone, so it is cached there.
  SatModel* model_ = nullptr;  // Only for a large formula.
  MeteredVector<Pending> pending_;
  std::vector<Decision> path_;  // The decisions that led to the node being expanded.
  std::set<Key, std::less<>, Metered<Key>> seen_;
};

bool ObjectSearch::can_finish(Node node) {
  const Nested nested;
  return Query(*this).run(std::move(node));
}

std::uint64_t ObjectSearch::spare_keys(std::span<const std::uint64_t> taken, std::uint64_t slot) {
  const Slot& entry = table_.slots[slot];
  if (!table_.sizes_matter || entry.required || !normal_.is_satisfiable(entry.value)) return 0;
  return table_.keys_left(taken, slot);
}

// A slot that looks empty under an assumption may not be, so such sums are not kept.
std::span<const std::uint32_t> ObjectSearch::spare_sums() {
  if (!table_.sizes_matter || !spare_sums_.empty()) return spare_sums_;
  const std::uint64_t assumptions = normal_.assumptions();
  spend(table_.named / 8);
  const auto sums = normal_.workspace().arena.array<std::uint32_t>(table_.named + 1);
  for (std::uint32_t slot = 0; slot < table_.named; ++slot) {
    sums[slot + 1] = sums[slot] + static_cast<std::uint32_t>(spare_keys({}, slot));
  }
  if (assumptions == normal_.assumptions()) spare_sums_ = sums;
  return sums;
}

ObjectSearch::Node ObjectSearch::node_at(const ObjectProgress& progress) {
  Node result{progress.rest,
              progress.size,
              progress.required,
              0,
              {progress.taken.begin(), progress.taken.end()}};
  if (!table_.sizes_matter) return result;
  const std::span<const std::uint32_t> sums = spare_sums();
  result.spare = sums.back() - sums[progress.next] - progress.used_optional;
  for (std::uint32_t slot = table_.named; slot < table_.slots.size(); ++slot) {
    result.spare += spare_keys(progress.taken, slot);
  }
  return result;
}

void ObjectSearch::skip(Node& node, std::uint64_t slot) {
  node.rest = formulas_.close(node.rest, slot, slot);
  const std::uint64_t lost = spare_keys(node.taken, slot);
  GUIDEWAY_DCHECK(lost <= node.spare || normal_.is_deciding());
  node.spare -= lost;
}

std::optional<std::uint64_t> ObjectSearch::find_discriminator(const Formula* formula,
                                                              std::uint64_t slot) {
  // So many predicates make at most 2 to that power classes.
  constexpr std::size_t kFewPredicates = 6;
  const auto is_scalar = [&](std::uint64_t number) {
    const Shape& values = *table_.slots[number].value;
    return !values.may_be(json::Kind::object) && !values.may_be(json::Kind::array);
  };
  if (formula->atoms <= kFewPredicates || table_.is_class(slot) || is_scalar(slot) ||
      formulas_.predicates_at(formula, slot).size() <= kFewPredicates) {
    return std::nullopt;
  }
  std::map<std::uint64_t, std::size_t> atoms_by_slot;
  for (const Formula* atom : formulas_.atoms_at(formula, 0, table_.named - 1)) {
    if (is_scalar(atom->first_slot)) ++atoms_by_slot[atom->first_slot];
  }
  const auto best =
      std::ranges::max_element(atoms_by_slot, {}, [](const auto& entry) { return entry.second; });
  if (best == atoms_by_slot.end() || best->second <= kFewPredicates) return std::nullopt;
  return best->first;
}

// A chain of "if `type` is this, then `config` is that" asks many things of `config`. If that key
// comes first, its values have a class for each subset of those. So this expands the formula by the
// cases for `type` (Shannon's expansion), in each of which few are asked. What a move leaves of the
// formula then includes its case, which the members to come must bear out.
bool ObjectSearch::divide_by_cases(const Formula* formula, std::uint64_t slot,
                                   std::uint64_t discriminator, const MoveVisitor& visit) {
  const Slot& tags = table_.slots[discriminator];
  const auto meets = [&](const Predicate* predicate, bool holds) {
    return formulas_.failures(discriminator, discriminator, {predicate, holds}, 0, tags.required);
  };
  const auto divide_case = [&](const Formula* rest, std::vector<const Formula*> demands) {
    demands.emplace_back();
    return normal_.divide(
        formulas_, rest, slot, table_.slots[slot].value, true, [&](const Move& move) {
          demands.back() = move.rest;
          return visit({move.value, formulas_.connect(Formula::Kind::all, demands)});
        });
  };
  const Formula* is_absent = meets(normal_.shapes().false_predicate(), true);
  if (!tags.required &&
      divide_case(formulas_.close(formula, discriminator, discriminator), {is_absent})) {
    return true;
  }
  return normal_.divide(formulas_, formula, discriminator, tags.value, true, [&](const Move& tag) {
    std::vector<const Formula*> demands = {formulas_.negate(is_absent)};
    for (const Shape* shape = tag.value; shape != tags.value; shape = shape->before) {
      demands.push_back(meets(shape->last.predicate, shape->last.holds));
    }
    return divide_case(tag.rest, std::move(demands));
  });
}

bool ObjectSearch::divide(const Node& node, std::uint64_t slot, const MoveVisitor& visit) {
  if (const std::optional<std::uint64_t> discriminator = find_discriminator(node.rest, slot)) {
    return divide_by_cases(node.rest, slot, *discriminator, visit);
  }
  return normal_.divide(formulas_, node.rest, slot, table_.slots[slot].value,
                        table_.keys_left(node.taken, slot) == 1, visit);
}

std::vector<Move> ObjectSearch::moves(const Node& node, std::uint64_t slot, std::uint64_t most) {
  std::vector<Move> found;
  divide(node, slot, [&](const Move& move) {
    if (can_finish(take(node, slot, move))) found.push_back(move);
    return found.size() == most;
  });
  return found;
}

ObjectSearch::Node ObjectSearch::take(Node node, std::uint64_t slot, const Move& move) {
  const Slot& entry = table_.slots[slot];
  node.rest = move.rest;
  if (!table_.sizes_matter && !table_.is_class(slot)) return node;
  ++node.size;
  if (entry.required) {
    --node.required;
  } else if (entry.capacity < kPlenty) {
    node.spare -= table_.sizes_matter ? 1 : 0;
    if (table_.is_class(slot)) ++node.taken[slot - table_.named];
  }
  return node;
}

}  // namespace guideway::schema

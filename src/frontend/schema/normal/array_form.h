#pragma once

// The arrays of one branch of a shape, as an automaton over items that never enters a dead end.
//
// A state of the automaton is an ArrayProgress, and moves() gives its transitions. The form holds
// the bounds on the size, the `items` predicates that simply hold, and a Formula for all else:
// `contains`, negations and alternatives. The formula's slots are the indices.
//
// Invariant: from start(), and after any move that moves() gave, some items complete a valid array.
// A move is given only once that has been shown, by a direct argument in the common cases and by a
// search over the automaton's states in the others.
//
// Uniqueness. Where it matters which items are equal, the values are partitioned into *item
// classes* that no predicate of the form tells apart. Any unused value of a class is then as good
// as any other, so the automaton needs only how many of each class the array holds, and never the
// values themselves. Whoever writes the items must honour each move's Novelty. If the answer hangs
// on a class whose size is only a lower bound, the form says "cannot be finished" and reports the
// keyword with NormalForm::note_uncountable(), so that it is refused or relaxed.
//
// Memory and threads are as for NormalForm, which makes the forms. Even the queries fill caches, so
// every call needs the program's lock.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/normal_form.h"
#include "support/memo.h"

namespace guideway::schema {

// How far an array has been written. It does not hold the values of the items.
struct ArrayProgress {
  const Formula* rest = nullptr;  // What the items to come must still satisfy.
  std::uint64_t size = 0;         // The items so far. It stops growing once it cannot matter.
  // How many distinct values of each item class it holds. Empty unless equal items matter. A set
  // does not count a class of kPlenty values.
  std::vector<std::uint64_t> used = {};

  auto operator<=>(const ArrayProgress&) const = default;
};

// One way to write the next item.
struct ItemMove {
  // How the item must compare with the earlier ones.
  enum class Novelty : std::uint8_t {
    any,
    fresh,          // It must differ from every earlier item, and some such value is left.
    fresh_if_left,  // It must differ too, but all the values that could be counted are used up.
    repeated,       // It must equal an earlier item.
  };

  Shape* value;  // Satisfiable.
  Novelty novelty;
  ArrayProgress after;
  std::uint64_t used = 0;  // How many values of the item's class came before, if that matters.
};

class ArrayForm {
 public:
  ArrayForm(NormalForm& normal, const Branch& branch);

  // Whether there is such an array. NormalForm::is_satisfiable() says when "no" is provisional.
  bool is_satisfiable();
  // How many there are. The form must be satisfiable.
  Count count();
  static bool is_closed_by_option() { return false; }

  // Whether it matters which items are equal, as it also does under `not: {uniqueItems: true}`.
  bool compares_items() const { return compares_items_; }
  // Whether all items simply must differ.
  bool is_set() const { return unique_; }

  // All that follows needs a form that is_satisfiable() has approved, and progress that came from
  // this form.

  ArrayProgress start();

  // Whether the array is valid if no item follows.
  bool may_end(const ArrayProgress& progress) const;

  // The ways to add an item after which the array can be finished.
  std::vector<ItemMove> moves(const ArrayProgress& progress);

  // The values for each index that has a predicate to itself, and then those for the endless tail.
  std::vector<Shape*> values_by_index();

  // False if the move brings the end no nearer, so that a search for an end may leave it out. Once
  // the array is long enough and all further indices are alike, an item helps only by changing the
  // formula, or by being there for a later item to repeat.
  bool may_help(const ArrayProgress& progress, const ItemMove& move) const {
    return progress.size < std::max(min_size_, uniform_from_) || move.after.rest != progress.rest ||
           (progress.rest->mentions_distinct && move.used == 0);
  }

  // Where the size matters only for `maxItems`, and that leaves room for many: the size from which
  // there is room for so many more. Otherwise zero.
  std::uint64_t size_with_room(const ArrayProgress& progress, std::uint64_t room) const {
    const std::uint64_t least = std::max(min_size_, uniform_from_);
    const bool is_far = max_size_ != kNoLimit && max_size_ - std::min(least, max_size_) > room;
    return is_far && progress.size >= least && progress.rest->is_true() ? max_size_ - room : 0;
  }
  // Whether it is a set with one item class, whose strings are a language of kPlenty members with
  // no exceptions. Such a set never runs out of items.
  bool has_plenty_of_strings();

 private:
  // Values that no predicate of the form tells apart, so that only their number matters.
  struct ItemClass {
    Shape* values;
    Count count;
  };

  // The formula for a predicate about arrays that has no parts.
  const Formula* translate(const Predicate& leaf);
  const Formula* size_at_most(std::uint64_t size);
  // The formula that says that each item from `first` to `last` satisfies the predicate.
  const Formula* every(std::uint64_t first, std::uint64_t last, const Predicate* predicate);

  // Those of `values` that the `items` predicates allow at the index.
  Shape* values_at(std::uint64_t index, Shape* values);
  // One class of all values, unless equal items matter.
  std::vector<ItemClass> item_classes();
  ArrayProgress start(std::span<const ItemClass> classes) const;
  // Every way to add an item, whether or not the array can then be finished.
  std::vector<ItemMove> steps(const ArrayProgress& progress, std::span<const ItemClass> classes);

  // Whether the array can be finished, or nothing if that hangs on a class that was not counted
  // exactly.
  std::optional<bool> may_finish(const ArrayProgress& start, std::span<const ItemClass> classes);
  // The same, except that it reports such a class and returns false.
  bool can_finish(const ArrayProgress& start, std::span<const ItemClass> classes);

  // Quick answers to that question. A false result from either decides nothing.
  bool is_plainly_live(const ArrayProgress& progress, std::span<const ItemClass> classes) const;
  bool is_plainly_dead(const ArrayProgress& progress) const;
  void note_live(const ArrayProgress& progress);

  // These are kept out of line, since their locals would enlarge every frame of the deep recursion
  // through nested arrays.
  [[gnu::noinline]] std::optional<bool> search(const ArrayProgress& start,
                                               std::span<const ItemClass> classes);
  [[gnu::noinline]] bool accelerates_to_end(const ArrayProgress& start,
                                            std::span<const ItemClass> classes);
  [[gnu::noinline]] ArrayProgress accelerate(const ArrayProgress& from, const ItemMove& move,
                                             std::span<const ItemClass> classes);
  [[gnu::noinline]] Count count_by_walking();

  NormalForm& normal_;
  Formulas formulas_;
  // The formulas and sizes from which a search has reached an end.
  Memo<std::pair<const Formula*, std::uint64_t>, bool> known_live_;
  std::vector<Assertion> ranges_;  // The `items` predicates that hold, in order of appearance.
  // For each of those that speaks of one index: the index, and its position in ranges_. Sorted.
  std::vector<std::pair<std::uint64_t, std::size_t>> single_ranges_;
  std::vector<std::size_t> wide_ranges_;  // The positions of the others.
  // The predicates that tell item classes apart: all but those that every item must satisfy.
  std::vector<const Predicate*> item_predicates_;
  const Formula* formula_ = nullptr;
  const Predicate* unique_predicate_ = nullptr;  // The one to report if a class is uncountable.
  std::uint64_t min_size_ = 0;
  std::uint64_t max_size_ = kNoLimit;
  std::uint64_t uniform_from_ = 0;    // From this index on, all indices are alike.
  std::uint64_t greatest_count_ = 0;  // The largest of min_size_ and the bounds of `contains`.
  bool unique_ = false;
  bool compares_items_ = false;
  bool known_satisfiable_ = false;
  std::vector<ItemClass> classes_;
  bool has_classes_ = false;
};

}  // namespace guideway::schema

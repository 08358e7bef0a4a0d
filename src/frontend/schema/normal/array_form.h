#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "frontend/schema/normal/branches.h"
#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// How far an array has been written, but for the values of its items.
struct ArrayProgress {
  const Formula* rest = nullptr;
  std::uint64_t size = 0;  // It stops growing once it cannot matter.
  // How many distinct values of each family it holds. Empty unless equal items matter.
  std::vector<std::uint64_t> used = {};

  auto operator<=>(const ArrayProgress&) const = default;
};

// One way to write the next item.
struct ItemMove {
  enum class Novelty : std::uint8_t {
    any,
    fresh,          // It must differ from every earlier item, and some such value is left.
    fresh_if_left,  // The same, but the values could not be counted.
    repeated,       // It must equal an earlier item.
  };

  Shape* value;
  Novelty novelty;
  ArrayProgress after;
  std::uint64_t used = 0;  // How many of the values the array holds already, if that matters.
};

// The arrays of one branch, as an automaton over items that never enters a dead end.
class ArrayForm {
 public:
  ArrayForm(NormalForm& normal, const Branch& branch);

  bool is_satisfiable();
  Count count();
  static bool is_closed_by_option() { return false; }

  // Whether it matters which items are equal, and whether they simply must all differ.
  bool compares_items() const { return compares_items_; }
  bool is_set() const { return unique_; }

  // The rest is for satisfiable forms, and progress that they gave.
  ArrayProgress start();
  bool may_end(const ArrayProgress& progress) const;
  std::vector<ItemMove> moves(const ArrayProgress& progress);

  // The values for each index, up to the first of those that are all alike.
  std::vector<Shape*> values_by_index();

  // False if a move can only put the end off: past the indices that matter, an item helps only by
  // changing the formula or by being there to repeat.
  bool may_help(const ArrayProgress& progress, const ItemMove& move) const {
    return progress.size < std::max(min_size_, uniform_from_) || move.after.rest != progress.rest ||
           (progress.rest->mentions_distinct && move.used == 0);
  }

  // Whether it is a set whose items are all alike, with plenty of strings and none singled out.
  bool has_plenty_of_strings();

 private:
  // Values that no term of the form tells apart, so that only their number matters.
  struct Family {
    Shape* values;
    Count count;
  };

  // Progress from which a search has reached an end, where equal items do not matter.
  struct Good {
    const Formula* rest;
    std::uint64_t size;
  };

  const Formula* translate(const Predicate& leaf);
  const Formula* size_at_most(std::uint64_t size);
  const Formula* every(std::uint64_t first, std::uint64_t last, const Predicate* term);

  Shape* values_at(std::uint64_t index, Shape* values);
  std::vector<Family> find_families();
  ArrayProgress start(std::span<const Family> families) const;
  std::vector<ItemMove> steps(const ArrayProgress& progress, std::span<const Family> families);
  // Nothing if that hangs on values that could not be counted, where can_finish() notes that
  // and says no.
  std::optional<bool> may_finish(const ArrayProgress& start, std::span<const Family> families);
  bool can_finish(const ArrayProgress& start, std::span<const Family> families);
  bool is_settled(const ArrayProgress& progress, std::span<const Family> families) const;
  bool is_known_good(const ArrayProgress& progress) const;
  void note_good(const ArrayProgress& progress);
  // Those that are not inlined would enlarge the frames of a deep recursion.
  [[gnu::noinline]] std::optional<bool> search(const ArrayProgress& start,
                                               std::span<const Family> families);
  bool is_hopeless(const ArrayProgress& progress) const;
  [[gnu::noinline]] bool leaps_to_end(const ArrayProgress& start, std::span<const Family> families);
  [[gnu::noinline]] ArrayProgress leap(const ArrayProgress& from, const ItemMove& move,
                                       std::span<const Family> families);
  [[gnu::noinline]] Count count_by_walking();

  NormalForm& normal_;
  Formulas formulas_;
  InternTable<const Good> good_;
  std::vector<Assertion> ranges_;  // The `items` terms that hold.
  // Where those are that speak of one index, sorted by it, and where the others are.
  std::vector<std::pair<std::uint64_t, std::size_t>> single_ranges_;
  std::vector<std::size_t> wide_ranges_;
  std::vector<const Predicate*>
      item_terms_;  // All that some items, but not all, are asked to satisfy.
  const Formula* formula_ = nullptr;
  const Predicate* unique_term_ = nullptr;
  std::uint64_t min_size_ = 0;
  std::uint64_t max_size_ = kNoLimit;
  std::uint64_t uniform_from_ = 0;    // From this index on, all are alike.
  std::uint64_t greatest_count_ = 0;  // Of the items that any term asks for or allows.
  bool unique_ = false;
  bool compares_items_ = false;
  bool known_satisfiable_ = false;
  std::vector<Family> families_;
  bool has_families_ = false;
};

}  // namespace guideway::schema

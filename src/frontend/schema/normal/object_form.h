#pragma once

// The objects of one branch of a shape, as an automaton over members that never enters a dead end.
//
// A state of the automaton is an ObjectProgress. Writing a member takes three calls:
//
//   1. offer() gives the slots from which the next key may come.
//   2. moves() divides the values for the chosen slot into classes, by what each leaves of the
//      formula.
//   3. after() gives the progress once a value of the chosen class has been written.
//
// The automaton knows nothing of syntax, so JSON objects and XML parameters both walk it. It counts
// the keys of a class but does not see their text; whoever writes the keys keeps them distinct.
//
// Invariant: from start(), and from any progress that those three steps lead to, some members
// complete a valid object. A slot or a move is given only after ObjectSearch has shown that.
//
// Most forms are *plain*: the formula is true and sizes do not matter. Slots are then independent,
// and is_satisfiable() has checked every required one, so any slot that has a value may be offered
// with no search at all.
//
// Memory and threads are as for NormalForm, which makes the forms. Even the queries fill caches, so
// every call needs the program's lock.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "frontend/schema/normal/object_search.h"
#include "frontend/schema/normal/object_table.h"
#include "grammar/bit_tree.h"

namespace guideway::schema {

struct ObjectRules;

class ObjectForm {
 public:
  // The slots from which the next key may come. Both parts lie in the arena.
  struct Offer {
    const grammar::BitTree* names = nullptr;      // Null if there are none.
    std::span<const std::uint32_t> classes = {};  // Sorted.

    bool is_empty() const { return names == nullptr && classes.empty(); }
  };

  // A shortest way to the end starts with one of `keys`, or else it is a way from `otherwise`.
  struct Split {
    Offer keys;
    std::optional<ObjectProgress> otherwise = std::nullopt;
  };

  // With `stays_open`, close_objects does not apply to it.
  ObjectForm(NormalForm& normal, const Branch& branch, bool stays_open = false);
  ObjectForm(const ObjectForm&) = delete;
  ObjectForm& operator=(const ObjectForm&) = delete;

  const ObjectTable& table() const { return table_; }
  // A cache for the states that write these objects as JSON. The form itself never reads it.
  ObjectRules*& json_rules() { return json_rules_; }

  // Whether there is such an object. NormalForm::is_satisfiable() says when "no" is provisional.
  bool is_satisfiable();
  // How many there are, whatever the order of their keys. The form must be satisfiable.
  Count count();
  bool is_closed_by_option() const { return table_.closed_by_option; }
  // Whether that may be what leaves it with no object.
  bool may_need_other_keys() const {
    return table_.closed_by_option &&
           (!table_.formula->is_true() || table_.min_size > table_.required);
  }

  // All that follows needs a form that is_satisfiable() has approved, and progress that came from
  // this form.

  const ObjectProgress& start() const { return start_; }

  // Whether the object is valid if no member follows.
  bool may_end(const ObjectProgress& progress);

  // Exactly the slots after which the object can be finished. It takes time only for the slots that
  // the formula mentions, and for those in which the result differs from the last call's.
  Offer offer(const ObjectProgress& progress);

  // Divides the ways to the end by whether they have the first name that could be needed: one that
  // is required, in the formula, or good for the size. A search that goes on dividing meets each
  // set of keys in one order only, and the sets that leave the same to do in one state.
  Split split(const ObjectProgress& progress, const Offer& offer);

  // Where many sets of keys could make up the size, the first key of the cheapest set. Otherwise an
  // empty offer. `by_price()` lists the slots that have a value to write, cheapest first.
  Offer cheapest_key(const ObjectProgress& progress, const Offer& offer,
                     const std::function<std::span<const std::uint32_t>()>& by_price);

  // Where the other keys may as well come later, a required name of the offer. Every completion has
  // that key somewhere and is as long with it first, so a search for the shortest need try no
  // other.
  std::optional<std::uint32_t> unavoidable_name(const ObjectProgress& progress,
                                                const Offer& offer) const;

  // Whether one more member can always be added, however many follow.
  bool is_endless(const ObjectProgress& progress);

  std::uint64_t keys_left(std::span<const std::uint64_t> taken, std::uint64_t slot) const {
    return table_.keys_left(taken, slot);
  }

  // Whether optional members may be needed just for their number. If not, one that leaves the
  // formula as it is brings the end no nearer.
  bool may_need_more_keys(const ObjectProgress& progress) const {
    return progress.rest->mentions_size ||
           (table_.sizes_matter && progress.size + progress.required < table_.min_size);
  }

  // The classes of values for a key from an offered slot. They are satisfiable, the object can be
  // finished after each, and no object goes through two.
  std::vector<Move> moves(const ObjectProgress& progress, std::uint32_t slot);

  // The progress after a member from an offered slot, whose value is from one of its moves.
  ObjectProgress after(const ObjectProgress& progress, std::uint32_t slot, const Move& move);

 private:
  class OfferBuilder;

  // A range of the ordered slots and the first so many unordered names, less those in `used`.
  struct Window {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t unordered = 0;
    const grammar::BitTree* used = nullptr;
    const grammar::BitTree* names = nullptr;  // What open_names() returned for it.
  };

  bool is_plain(const Formula* rest) const { return rest->is_true() && !table_.sizes_matter; }
  // For debug checks: whether the progress could have come from this form.
  bool owns(const ObjectProgress& progress) const;
  // Whether the slot has a key that has been neither used nor passed.
  bool is_free(const ObjectProgress& progress, std::uint32_t slot) const;
  // The slots of the window that have some value to write.
  const grammar::BitTree* open_names(Window window);
  bool is_offered(const Offer& offer, std::uint32_t slot) const;
  Offer offer_of(std::uint32_t slot);
  // The offered slots that the formula mentions, in order.
  std::vector<std::uint32_t> mentioned(const ObjectProgress& progress, const Offer& offer);
  // The progress once an offered name has been passed over, if the object can do without it.
  std::optional<ObjectProgress> without(ObjectProgress progress, std::uint32_t name);
  void mark_used(ObjectProgress& progress, std::uint32_t name);
  Count count_by_walking();

  NormalForm& normal_;
  Formulas formulas_;
  ObjectTable table_;
  ObjectSearch search_;
  ObjectProgress start_;
  Window last_window_;
  ObjectRules* json_rules_ = nullptr;
  std::uint64_t enough_keys_ = 0;  // No object needs more keys for its size alone.
  // ObjectProgress::size stops here, so that objects whose sizes no longer matter share states.
  std::uint64_t size_cap_ = 1;
  bool known_satisfiable_ = false;
};

}  // namespace guideway::schema

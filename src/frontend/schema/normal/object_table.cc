#include "frontend/schema/normal/object_table.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "frontend/schema/normal/discriminator_index.h"
#include "support/check.h"
#include "support/flat_set.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

// A class of keys while the table is being built.
struct KeyClass {
  Slot slot;
  // The languages of the `members` predicates that hold all of its keys.
  std::vector<const regular::Expr*> within;
};

using Assertions = std::span<const Assertion>;
using regular::Expr;

// Refines the classes until each lies wholly inside or outside the language of each `members`
// predicate. With `apply`, the predicates also narrow the values, and a class that can then hold no
// value is dropped at once, which keeps the number of classes low.
//
// Splitting by one pattern at a time would be quadratic. Patterns seldom overlap, so a run of
// disjoint ones is applied together, and a class finds those that it meets by halving the run.
class ClassSplitter {
 public:
  ClassSplitter(NormalForm& normal, std::vector<KeyClass>& classes, bool apply)
      : shapes_(normal.shapes()),
        store_(normal.workspace().expressions),
        classes_(classes),
        apply_(apply) {}

  void run(Assertions members) {
    constexpr std::size_t kFew = 4;
    if (members.empty()) return;
    if (members.size() == 1 || (members.size() > kFew && are_disjoint(members)))
      return split(members);
    run(first_half(members));
    run(second_half(members));
  }

 private:
  static Assertions first_half(Assertions members) { return members.first(members.size() / 2); }
  static Assertions second_half(Assertions members) { return members.subspan(members.size() / 2); }

  const Expr* keys_of(Assertions members) {
    if (members.size() == 1) return members.front().predicate->language;
    std::vector<const Expr*> languages;
    for (const Assertion assertion : members) languages.push_back(assertion.predicate->language);
    return store_.either(languages);
  }

  bool are_disjoint(Assertions members) {
    if (members.size() == 1) return true;
    const Assertions first = first_half(members);
    const Assertions second = second_half(members);
    return are_disjoint(first) && are_disjoint(second) &&
           store_.is_empty(store_.both(keys_of(first), keys_of(second)));
  }

  void split(Assertions members) {
    const Expr* covered = keys_of(members);
    std::vector<KeyClass> coarser;
    coarser.swap(classes_);
    for (KeyClass& whole : coarser) {
      spend(1 + whole.within.size() / 8);
      const Expr* keys = whole.slot.keys;
      const Expr* outside =
          covered == store_.anything() ? nullptr : store_.both(keys, store_.complement(covered));
      if (outside == nullptr || store_.is_empty(outside)) {
        add_parts(whole, keys, members);
      } else if (const Expr* inside = store_.both(keys, covered); store_.is_empty(inside)) {
        classes_.push_back(std::move(whole));
      } else {
        classes_.push_back(whole);
        classes_.back().slot.keys = outside;
        add_parts(whole, inside, members);
      }
    }
  }

  // `inside` is those of the class's keys that the predicates cover, of which there are some.
  void add_parts(const KeyClass& whole, const Expr* inside, Assertions members) {
    if (members.size() > 1) {
      for (const Assertions half : {first_half(members), second_half(members)}) {
        const Expr* keys = store_.both(whole.slot.keys, keys_of(half));
        if (!store_.is_empty(keys)) add_parts(whole, keys, half);
      }
      return;
    }
    const Assertion assertion = members.front();
    KeyClass part = whole;
    part.slot.keys = inside;
    part.within.push_back(assertion.predicate->language);
    if (apply_)
      part.slot.value =
          shapes_.refine(part.slot.value, assertion.about(assertion.predicate->value));
    if (part.slot.value != shapes_.nothing()) classes_.push_back(std::move(part));
  }

  Shapes& shapes_;
  regular::Store& store_;
  std::vector<KeyClass>& classes_;
  bool apply_;
};

// The named slots, numbered in the order of their first mention.
class NamedSlots {
 public:
  std::vector<Slot> slots;

  std::optional<std::uint32_t> find(std::string_view name) const { return numbers_.find(name); }

  // The slot for a name. A new one starts with `anything` as its values.
  Slot& add(std::string_view name, Shape* anything) {
    spend();
    const auto [number, is_new] = numbers_.number(name);
    if (is_new) slots.push_back({.name = name, .value = anything, .rank = number});
    return slots[number];
  }

  // Keeps their order otherwise, and returns how many are required.
  std::uint32_t put_required_first() {
    if (!std::ranges::is_partitioned(slots, &Slot::required)) {
      spend(slots.size());
      std::stable_partition(slots.begin(), slots.end(), std::mem_fn(&Slot::required));
      numbers_.clear();
      for (const Slot& slot : slots) numbers_.insert(slot.name);
    }
    return static_cast<std::uint32_t>(std::ranges::count(slots, true, &Slot::required));
  }

  // Makes room for so many more, at least doubling the room if it must grow.
  void make_room(std::size_t count) {
    if (slots.size() + count > slots.capacity()) slots.reserve(2 * (slots.size() + count));
  }

 private:
  FlatSet<std::string_view> numbers_;
};

// Makes the table of one branch. Every slot must exist before the formula is translated, since the
// formula speaks of slots by number.
class TableBuilder {
 public:
  TableBuilder(NormalForm& normal, Formulas& formulas, const Branch& branch)
      : normal_(normal),
        shapes_(normal.shapes()),
        store_(normal.workspace().expressions),
        formulas_(formulas),
        branch_(branch),
        others_(branch.others) {}

  ObjectTable run(bool stays_open) {
    add_declared_names();
    for (const Assertion leaf : branch_.leaves) add_leaf(leaf);
    ClassSplitter(normal_, classes_, true).run(members_);
    // negate_other_options() looks at the values of the tag.
    if (!branch_.choices.empty()) assign_values();
    for (const Branch::Choice choice : branch_.choices) negate_other_options(choice);
    const std::vector<Assertion> other_leaves = formula_leaves();
    table_.closed_by_option =
        normal_.close_objects() && !stays_open && declares_keys_ && !speaks_of_others_;
    for (const Assertion leaf : members_) {
      if (only_narrows(leaf) && !table_.closed_by_option) add_exempt_names(leaf);
    }
    for (const Assertion leaf : other_leaves) make_room_for(leaf);
    if (table_.closed_by_option) classes_.clear();
    assign_values();
    measure_classes();

    table_.formula = others_.empty() ? formulas_.constant(true)
                                     : formulas_.translate(
                                           others_, json::Kind::object,
                                           [&](const Predicate& leaf) { return translate(leaf); });
    for (std::uint32_t i = table_.ordered, required = i; i-- > 0;) {
      names_.slots[i].next_required = required = names_.slots[i].required ? i : required;
    }
    table_.named = static_cast<std::uint32_t>(names_.slots.size());
    for (const KeyClass& key_class : classes_) names_.slots.push_back(key_class.slot);
    table_.slots = normal_.workspace().arena.copy(names_.slots);
    table_.size_thresholds = normal_.workspace().arena.copy(size_thresholds_);
    table_.required =
        static_cast<std::uint32_t>(std::ranges::count(table_.slots, true, &Slot::required));
    table_.sizes_matter = table_.min_size > table_.required || table_.max_size != kNoLimit ||
                          table_.formula->mentions_size;
    table_.has_scarce_class = std::ranges::any_of(
        classes_, [](const KeyClass& key_class) { return key_class.slot.capacity < kPlenty; });
    GUIDEWAY_DCHECK(table_.ordered <= table_.named);
    return table_;
  }

 private:
  Slot& slot(std::string_view name) { return names_.add(name, shapes_.anything()); }

  void add_declared_names() {
    for (const Assertion leaf : branch_.leaves) {
      if (!leaf.is_written() || leaf.predicate->kind != Predicate::Kind::properties) continue;
      names_.make_room(leaf.predicate->properties.size());
      for (const Property& property : leaf.predicate->properties) slot(property.name);
    }
    for (const Assertion leaf : branch_.leaves) {
      if (!leaf.is_written() || leaf.predicate->kind != Predicate::Kind::required) continue;
      for (const std::string_view name : leaf.predicate->names) slot(name).required = true;
    }
    table_.interleaves = normal_.key_order() == KeyOrder::required;
    if (table_.interleaves) {
      table_.ordered = names_.put_required_first();
    } else if (normal_.key_order() == KeyOrder::declared) {
      table_.ordered = static_cast<std::uint32_t>(names_.slots.size());
    }
  }

  // close_objects closes an object whose author declared some keys and said nothing of the others.
  void note_wording(Assertion leaf) {
    declares_keys_ |= leaf.is_written() && leaf.predicate->kind == Predicate::Kind::properties;
    speaks_of_others_ |=
        leaf.holds && leaf.predicate->written && leaf.predicate->kind == Predicate::Kind::members;
  }

  // Such a predicate is not the author's, so the names that it lets pass do not open an object.
  static bool only_narrows(Assertion leaf) { return leaf.silent && !leaf.predicate->written; }

  void add_exempt_names(Assertion members) {
    for (const std::string_view name : members.predicate->names) slot(name);
  }

  void add_leaf(Assertion assertion) {
    const Predicate& leaf = *assertion.predicate;
    note_wording(assertion);
    if (leaf.kind == Predicate::Kind::member_count) {
      table_.min_size = std::max(table_.min_size, leaf.min);
      table_.max_size = std::min(table_.max_size, leaf.max);
    } else if (leaf.kind == Predicate::Kind::members) {
      if (!only_narrows(assertion)) add_exempt_names(assertion);
      members_.push_back(assertion);
    } else if (!assertion.is_written()) {
      for (const Property& property : leaf.properties) slot(property.name);
      for (const std::string_view name : leaf.names) slot(name).required = true;
    }
  }

  // Gives each named slot its values. Predicates apply in their order of appearance, which gives
  // the order of keys inside the values.
  void assign_values() {
    for (Slot& named : names_.slots) named.value = shapes_.anything();
    for (const Assertion leaf : branch_.leaves) {
      const auto assign = [&](Slot& named, const Predicate* value) {
        named.value = shapes_.refine(named.value, leaf.about(value));
      };
      for (const Property& property : leaf.predicate->properties)
        assign(slot(property.name), property.value);
      if (leaf.predicate->kind != Predicate::Kind::members) continue;
      for_each_covered_name(*leaf.predicate, [&](std::uint32_t number) {
        assign(names_.slots[number], leaf.predicate->value);
      });
    }
  }

  // One option of a `oneOf` holds in this branch, so the formula must say that the others fail.
  // Those that a required tag already rules out need not be mentioned.
  void negate_other_options(Branch::Choice choice) {
    const DiscriminatorIndex& index = DiscriminatorIndex::of(normal_, *choice.one);
    const std::optional<std::uint32_t> tag = names_.find(index.key);
    Shape* tags = tag && names_.slots[*tag].required ? names_.slots[*tag].value : nullptr;
    for (const std::size_t option : index.possible(normal_, *choice.one, tags)) {
      if (option != choice.chosen) others_.push_back({choice.one->parts[option], false});
    }
  }

  // The predicates without parts that the formula will speak of, each with the sign under which it
  // occurs. Those inside negations and conditions are silent.
  std::vector<Assertion> formula_leaves() {
    std::vector<Assertion> leaves;
    std::vector<Assertion> pending(others_.rbegin(), others_.rend());
    std::set<std::tuple<const Predicate*, bool, bool>> seen;
    while (!pending.empty()) {
      spend();
      Assertion assertion = pending.back();
      pending.pop_back();
      const Predicate& predicate =
          *(assertion.predicate = shapes_.without_values(assertion.predicate, json::Kind::object));
      const bool is_constant = !shapes_.may_hold(assertion, json::Kind::object) ||
                               !shapes_.may_hold(!assertion, json::Kind::object);
      assertion.silent |=
          !assertion.holds || (predicate.kind == Predicate::Kind::any && !predicate.written);
      if (is_constant || !seen.emplace(&predicate, assertion.holds, assertion.silent).second)
        continue;
      if (predicate.kind == Predicate::Kind::negation) assertion = !assertion;
      for (const Predicate* part : predicate.parts) pending.push_back(assertion.about(part));
      if (!predicate.parts.empty()) continue;
      note_wording(assertion);
      leaves.push_back(assertion);
    }
    return leaves;
  }

  // Gives a slot to each of the predicate's names and classes, unless it cannot occur. A closed
  // object admits only the names that some predicate would like to see.
  void make_room_for(Assertion leaf) {
    if (leaf.predicate->kind == Predicate::Kind::members)
      ClassSplitter(normal_, classes_, false).run({&leaf, 1});
    if (table_.closed_by_option ? !leaf.holds : classes_.empty()) return;
    for (const Property& property : leaf.predicate->properties) slot(property.name);
    for (const std::string_view name : leaf.predicate->names) slot(name);
  }

  // Calls visit(number) for each named slot that a `members` predicate covers.
  template <typename Visit>
  void for_each_covered_name(const Predicate& members, Visit visit) {
    std::vector<bool> exempt(names_.slots.size());
    for (const std::string_view name : members.names) {
      if (const std::optional<std::uint32_t> number = names_.find(name)) exempt[*number] = true;
    }
    spend(exempt.size());
    for (std::uint32_t i = 0; i < exempt.size(); ++i) {
      if (!exempt[i] && has_key(members.language, names_.slots[i].name)) visit(i);
    }
  }

  bool has_key(const regular::Expr* keys, std::string_view name) {
    return keys == store_.anything() || store_.matches(keys, name);
  }

  // Counts the keys of each class, less those that have named slots, and drops the empty classes.
  void measure_classes() {
    for (KeyClass& key_class : classes_) {
      Slot& slot = key_class.slot;
      slot.capacity = slot.keys == store_.anything() ? kPlenty : store_.count(slot.keys, kPlenty);
      if (slot.capacity == kPlenty) continue;
      for (const Slot& named : names_.slots)
        slot.capacity -= slot.capacity > 0 && has_key(slot.keys, named.name) ? 1 : 0;
    }
    std::erase_if(classes_, [](const KeyClass& key_class) { return key_class.slot.capacity == 0; });
  }

  // The formula that says that every member in the slot satisfies the predicate.
  const Formula* every(const Slot& slot, std::size_t number, const Predicate* predicate) {
    if (shapes_.refine(slot.value, {predicate, false}) == shapes_.nothing()) {
      return formulas_.constant(true);
    }
    if (slot.required && shapes_.refine(slot.value, {predicate}) == shapes_.nothing()) {
      return formulas_.constant(false);
    }
    return formulas_.failures(number, number, {predicate}, 0, slot.required);
  }

  const Formula* every(std::string_view name, const Predicate* predicate) {
    const std::optional<std::uint32_t> number = names_.find(name);
    return number ? every(names_.slots[*number], *number, predicate) : formulas_.constant(true);
  }

  const Formula* size_at_most(std::uint64_t size) {
    if (size != kNoLimit) size_thresholds_.push_back(size + 1);
    return formulas_.size_at_most(size);
  }

  // The formula for a predicate about objects that has no parts.
  const Formula* translate(const Predicate& leaf) {
    std::vector<const Formula*> parts;
    if (leaf.kind == Predicate::Kind::properties) {
      for (const Property& property : leaf.properties) {
        parts.push_back(every(property.name, property.value));
      }
    } else if (leaf.kind == Predicate::Kind::required) {
      for (const std::string_view name : leaf.names) {
        // A key is present unless every member with that key satisfies "false".
        parts.push_back(formulas_.negate(every(name, shapes_.false_predicate())));
      }
    } else if (leaf.kind == Predicate::Kind::member_count) {
      parts.push_back(size_at_most(leaf.max));
      if (leaf.min > 0) parts.push_back(formulas_.negate(size_at_most(leaf.min - 1)));
    } else {
      for_each_covered_name(leaf, [&](std::uint32_t number) {
        parts.push_back(every(names_.slots[number], number, leaf.value));
      });
      for (std::size_t i = 0; i < classes_.size(); ++i) {
        if (std::ranges::count(classes_[i].within, leaf.language) == 0) continue;
        parts.push_back(every(classes_[i].slot, names_.slots.size() + i, leaf.value));
      }
    }
    return formulas_.connect(Formula::Kind::all, parts);
  }

  NormalForm& normal_;
  Shapes& shapes_;
  regular::Store& store_;
  Formulas& formulas_;
  const Branch& branch_;
  std::vector<Assertion> others_;
  ObjectTable table_;
  NamedSlots names_;
  std::vector<Assertion> members_;
  std::vector<KeyClass> classes_ = {{{.keys = store_.anything(), .value = shapes_.anything()}, {}}};
  std::vector<std::uint64_t> size_thresholds_;
  bool declares_keys_ = false;
  bool speaks_of_others_ = false;
};

}  // namespace

bool ObjectProgress::operator==(const ObjectProgress& other) const {
  bool equal = rest == other.rest && next == other.next && size == other.size &&
               used_hash == other.used_hash && std::ranges::equal(taken, other.taken);
  if (equal) {
    grammar::BitTree::for_each_difference(used, other.used, [&](std::uint32_t) { equal = false; });
  }
  return equal;
}

std::uint64_t ObjectProgress::hash() const {
  std::uint64_t hash = hash_of(rest, next, size, used_hash);
  for (const std::uint64_t count : taken) hash = hash_mix(hash, count);
  return hash;
}

ObjectTable make_object_table(NormalForm& normal, Formulas& formulas, const Branch& branch,
                              bool stays_open) {
  return TableBuilder(normal, formulas, branch).run(stays_open);
}

}  // namespace guideway::schema

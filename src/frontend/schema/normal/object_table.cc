#include "frontend/schema/normal/object_table.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "frontend/schema/normal/key_classes.h"
#include "frontend/schema/normal/rivals.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

// Named slots, in the order of their first mention.
class NamedSlots {
 public:
  std::vector<Slot> slots;

  std::optional<std::uint32_t> find(std::string_view name) {
    const std::uint32_t entry = table_.empty() ? 0 : entry_for(name);
    return entry != 0 ? std::optional(entry - 1) : std::nullopt;
  }

  Slot& add(std::string_view name, Shape* anything) {
    spend();
    reserve(slots.size() + 1);
    std::uint32_t& entry = entry_for(name);
    if (entry == 0) {
      slots.push_back({.name = name, .value = anything});
      entry = static_cast<std::uint32_t>(slots.size());
    }
    return slots[entry - 1];
  }

  void reserve(std::size_t count) {
    if (2 * count <= table_.size()) return;
    slots.reserve(2 * count);
    table_.assign(std::bit_ceil(4 * count), 0);
    for (std::uint32_t i = 0; i < slots.size(); ++i) entry_for(slots[i].name) = i + 1;
  }

 private:
  std::uint32_t& entry_for(std::string_view name) {
    for (std::uint64_t i = hash_of(name);; ++i) {
      std::uint32_t& entry = table_[i & (table_.size() - 1)];
      if (entry == 0 || slots[entry - 1].name == name) return entry;
    }
  }

  std::vector<std::uint32_t> table_;  // A slot's number plus one.
};

class TableBuilder {
 public:
  TableBuilder(NormalForm& normal, Formulas& formulas, const Branch& branch)
      : normal_(normal),
        shapes_(normal.shapes()),
        store_(normal.workspace().expressions),
        formulas_(formulas),
        branch_(branch),
        others_(branch.others) {}

  ObjectTable run() {
    add_declared_names();
    for (const Assertion leaf : branch_.leaves) add_leaf(leaf);
    split_classes(normal_, classes_, members_, true);
    if (!branch_.choices.empty()) assign_values();
    for (const Branch::Choice choice : branch_.choices) add_rivals(choice);
    const std::vector<Assertion> other_leaves = survey_others();
    table_.closed_by_option = normal_.close_objects() && declares_keys_ && !speaks_of_others_;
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
    table_.turning_sizes = normal_.workspace().arena.copy(turning_sizes_);
    return table_;
  }

 private:
  Slot& slot(std::string_view name) { return names_.add(name, shapes_.anything()); }

  void add_declared_names() {
    for (const Assertion leaf : branch_.leaves) {
      if (!leaf.is_written() || leaf.term->kind != Predicate::Kind::properties) continue;
      names_.reserve(names_.slots.size() + leaf.term->properties.size());
      for (const Property& property : leaf.term->properties) slot(property.name);
    }
    for (const Assertion leaf : branch_.leaves) {
      if (!leaf.is_written() || leaf.term->kind != Predicate::Kind::required) continue;
      for (const std::string_view name : leaf.term->names) slot(name).required = true;
    }
    if (!normal_.any_order()) table_.ordered = static_cast<std::uint32_t>(names_.slots.size());
  }

  void note_wording(Assertion leaf) {
    declares_keys_ |= leaf.is_written() && leaf.term->kind == Predicate::Kind::properties;
    speaks_of_others_ |=
        leaf.holds && leaf.term->written && leaf.term->kind == Predicate::Kind::members;
  }

  void add_leaf(Assertion claim) {
    const Predicate& leaf = *claim.term;
    note_wording(claim);
    if (leaf.kind == Predicate::Kind::member_count) {
      table_.min_size = std::max(table_.min_size, leaf.min);
      table_.max_size = std::min(table_.max_size, leaf.max);
    } else if (leaf.kind == Predicate::Kind::members) {
      for (const std::string_view name : leaf.names) slot(name);
      members_.push_back(claim);
    } else if (!claim.is_written()) {
      for (const Property& property : leaf.properties) slot(property.name);
      for (const std::string_view name : leaf.names) slot(name).required = true;
    }
  }

  // In order of appearance, which gives the order of keys inside the values.
  void assign_values() {
    for (Slot& named : names_.slots) named.value = shapes_.anything();
    for (const Assertion leaf : branch_.leaves) {
      const auto assign = [&](Slot& named, const Predicate* value) {
        named.value = shapes_.refine(named.value, leaf.about(value));
      };
      for (const Property& property : leaf.term->properties)
        assign(slot(property.name), property.value);
      if (leaf.term->kind != Predicate::Kind::members) continue;
      for_each_covered_name(*leaf.term, [&](std::uint32_t number) {
        assign(names_.slots[number], leaf.term->value);
      });
    }
  }

  void add_rivals(Branch::Choice choice) {
    const Rivals& rivals = Rivals::of(normal_, *choice.term);
    const std::optional<std::uint32_t> tag = names_.find(rivals.key);
    Shape* tags = tag && names_.slots[*tag].required ? names_.slots[*tag].value : nullptr;
    for (const std::size_t option : rivals.possible(normal_, *choice.term, tags)) {
      if (option != choice.chosen) others_.push_back({choice.term->parts[option], false});
    }
  }

  // The terms without parts that the formula will speak of. Those inside negations and conditions
  // are silent.
  std::vector<Assertion> survey_others() {
    std::vector<Assertion> leaves;
    std::vector<Assertion> pending(others_.rbegin(), others_.rend());
    std::set<std::tuple<const Predicate*, bool, bool>> seen;
    while (!pending.empty()) {
      spend();
      Assertion claim = pending.back();
      pending.pop_back();
      const Predicate& term =
          *(claim.term = shapes_.without_values(claim.term, json::Kind::object));
      const bool is_constant = !shapes_.may_hold(claim, json::Kind::object) ||
                               !shapes_.may_hold(!claim, json::Kind::object);
      claim.silent |= !claim.holds || (term.kind == Predicate::Kind::any && !term.written);
      if (is_constant || !seen.emplace(&term, claim.holds, claim.silent).second) continue;
      if (term.kind == Predicate::Kind::negation) claim = !claim;
      for (const Predicate* part : term.parts) pending.push_back(claim.about(part));
      if (!term.parts.empty()) continue;
      note_wording(claim);
      leaves.push_back(claim);
    }
    return leaves;
  }

  // Gives a slot to each of the term's names and classes, unless it cannot occur. A closed object
  // admits only the names that some term would like to see.
  void make_room_for(Assertion leaf) {
    if (leaf.term->kind == Predicate::Kind::members)
      split_classes(normal_, classes_, {&leaf, 1}, false);
    if (classes_.empty() || (table_.closed_by_option && !leaf.holds)) return;
    for (const Property& property : leaf.term->properties) slot(property.name);
    for (const std::string_view name : leaf.term->names) slot(name);
  }

  // Calls visit(number) for each named slot that a `members` term covers.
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

  void measure_classes() {
    for (KeyClass& key_class : classes_) {
      Slot& slot = key_class.slot;
      slot.capacity = slot.keys == store_.anything() ? kPlenty : store_.count(slot.keys, kPlenty);
      if (slot.capacity == kPlenty) continue;
      for (const Slot& named : names_.slots)
        slot.capacity -= has_key(slot.keys, named.name) ? 1 : 0;
    }
    std::erase_if(classes_, [](const KeyClass& key_class) { return key_class.slot.capacity == 0; });
  }

  // That every member in the slot satisfies the term.
  const Formula* every(const Slot& slot, std::size_t number, const Predicate* term) {
    if (shapes_.refine(slot.value, {term, false}) == shapes_.nothing()) {
      return formulas_.constant(true);
    }
    if (slot.required && shapes_.refine(slot.value, {term}) == shapes_.nothing()) {
      return formulas_.constant(false);
    }
    return formulas_.failures(number, number, {term}, 0, slot.required);
  }

  const Formula* every(std::string_view name, const Predicate* term) {
    const std::optional<std::uint32_t> number = names_.find(name);
    return number ? every(names_.slots[*number], *number, term) : formulas_.constant(true);
  }

  const Formula* size_at_most(std::uint64_t size) {
    if (size != kNoLimit) turning_sizes_.push_back(size + 1);
    return formulas_.size_at_most(size);
  }

  const Formula* translate(const Predicate& leaf) {
    std::vector<const Formula*> parts;
    if (leaf.kind == Predicate::Kind::properties) {
      for (const Property& property : leaf.properties) {
        parts.push_back(every(property.name, property.value));
      }
    } else if (leaf.kind == Predicate::Kind::required) {
      for (const std::string_view name : leaf.names) {
        parts.push_back(formulas_.negate(every(name, shapes_.false_term())));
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
  std::vector<std::uint64_t> turning_sizes_;
  bool declares_keys_ = false;
  bool speaks_of_others_ = false;
};

}  // namespace

ObjectTable make_object_table(NormalForm& normal, Formulas& formulas, const Branch& branch) {
  return TableBuilder(normal, formulas, branch).run();
}

}  // namespace guideway::schema

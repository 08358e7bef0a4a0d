#include "frontend/schema/normal/object_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <unordered_set>
#include <vector>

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
    for (const Term* leaf : branch_.leaves) add_leaf(*leaf);
    classes_.push_back({{.keys = store_.anything(), .value = shapes_.anything()}, {}});
    for (const Term* rule : rules_) split_classes(*rule, true);
    for (const Branch::Choice choice : branch_.choices) add_rivals(choice);
    const bool closed = normal_.close_objects() && declares_keys_ && !speaks_of_others_;
    if (!others_.empty()) survey_others(closed);
    if (closed) classes_.clear();
    for (const Term* rule : rules_) apply_to_names(*rule);
    measure_classes();

    table_.formula = others_.empty()
                         ? formulas_.constant(true)
                         : formulas_.translate(others_, json::Kind::object,
                                               [&](const Term& leaf) { return translate(leaf); });
    table_.named = static_cast<std::uint32_t>(names_.slots.size());
    for (const KeyClass& key_class : classes_) names_.slots.push_back(key_class.slot);
    table_.slots = normal_.workspace().arena.copy(names_.slots);
    table_.turning_sizes = normal_.workspace().arena.copy(turning_sizes_);
    return table_;
  }

 private:
  struct KeyClass {
    Slot slot;
    std::vector<const regular::Expr*> within;  // The languages of terms that hold all of its keys.
  };

  Slot& slot(std::string_view name) { return names_.add(name, shapes_.anything()); }

  void add_declared_names() {
    for (const Term* leaf : branch_.leaves) {
      if (!leaf->written || leaf->kind != Term::Kind::properties) continue;
      declares_keys_ = true;
      names_.reserve(names_.slots.size() + leaf->properties.size());
      add_leaf_values(*leaf);
    }
    for (const Term* leaf : branch_.leaves) {
      if (!leaf->written || leaf->kind != Term::Kind::required) continue;
      for (const std::string_view name : leaf->names) slot(name).required = true;
    }
    if (!normal_.any_order()) table_.ordered = static_cast<std::uint32_t>(names_.slots.size());
  }

  void add_leaf_values(const Term& leaf) {
    for (const Property& property : leaf.properties) {
      Shape*& value = slot(property.name).value;
      value = shapes_.refine(value, {property.value});
    }
  }

  void add_leaf(const Term& leaf) {
    if (leaf.kind == Term::Kind::member_count) {
      table_.min_size = std::max(table_.min_size, leaf.min);
      table_.max_size = std::min(table_.max_size, leaf.max);
    } else if (leaf.kind == Term::Kind::members) {
      for (const std::string_view name : leaf.names) slot(name);
      speaks_of_others_ |= leaf.written;
      rules_.push_back(&leaf);
    } else if (!leaf.written) {
      add_leaf_values(leaf);
      for (const std::string_view name : leaf.names) slot(name).required = true;
    }
  }

  // Makes each class lie wholly inside or outside the term's language. Classes that can hold no
  // value are dropped at once, which keeps their number low.
  void split_classes(const Term& members, bool apply) {
    std::vector<KeyClass> finer;
    for (KeyClass& whole : classes_) {
      spend();
      const regular::Expr* keys = whole.slot.keys;
      KeyClass inside = whole;
      inside.within.push_back(members.language);
      if (apply) inside.slot.value = shapes_.refine(inside.slot.value, {members.value});
      if (members.language != store_.anything()) {
        whole.slot.keys = store_.both(keys, store_.complement(members.language));
        if (!store_.is_empty(whole.slot.keys)) {
          inside.slot.keys = store_.both(keys, members.language);
          const bool disjoint = store_.is_empty(inside.slot.keys);
          if (disjoint) whole.slot.keys = keys;
          finer.push_back(std::move(whole));
          if (disjoint) continue;
        }
      }
      if (inside.slot.value != shapes_.nothing()) finer.push_back(std::move(inside));
    }
    classes_ = std::move(finer);
  }

  void add_rivals(Branch::Choice choice) {
    const Rivals& rivals = Rivals::of(normal_, *choice.term);
    const std::optional<std::uint32_t> tag = names_.find(rivals.key);
    Shape* tags = tag && names_.slots[*tag].required ? names_.slots[*tag].value : nullptr;
    for (const std::size_t option : rivals.possible(normal_, *choice.term, tags)) {
      if (option != choice.chosen) others_.push_back({choice.term->parts[option], false});
    }
  }

  // Gives a slot to each name and class that the formula will speak of, unless it cannot occur.
  // A closed object admits only the names that some term would like to see.
  void survey_others(bool closed) {
    std::vector<Claim> pending(others_.rbegin(), others_.rend());
    std::array<std::unordered_set<const Term*>, 2> seen;
    while (!pending.empty()) {
      spend();
      const bool holds = pending.back().holds;
      const Term& term = *shapes_.without_values(pending.back().term, json::Kind::object);
      pending.pop_back();
      const bool is_constant = !shapes_.may_hold({&term, true}, json::Kind::object) ||
                               !shapes_.may_hold({&term, false}, json::Kind::object);
      if (is_constant || !seen[holds ? 1 : 0].insert(&term).second) continue;
      for (const Term* part : term.parts) {
        pending.push_back({part, holds != (term.kind == Term::Kind::negation)});
      }
      if (term.kind == Term::Kind::members) split_classes(term, false);
      if (classes_.empty() || (closed && !holds)) continue;
      for (const Property& property : term.properties) slot(property.name);
      for (const std::string_view name : term.names) slot(name);
    }
  }

  // Calls visit(number) for each named slot that a `members` term covers.
  template <typename Visit>
  void for_each_covered_name(const Term& members, Visit visit) {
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

  void apply_to_names(const Term& members) {
    for_each_covered_name(members, [&](std::uint32_t number) {
      Shape*& value = names_.slots[number].value;
      value = shapes_.refine(value, {members.value});
    });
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
  const Formula* every(const Slot& slot, std::size_t number, const Term* term) {
    if (shapes_.refine(slot.value, {term, false}) == shapes_.nothing()) {
      return formulas_.constant(true);
    }
    if (slot.required && shapes_.refine(slot.value, {term}) == shapes_.nothing()) {
      return formulas_.constant(false);
    }
    return formulas_.failures(number, number, {term}, 0, slot.required);
  }

  const Formula* every(std::string_view name, const Term* term) {
    const std::optional<std::uint32_t> number = names_.find(name);
    return number ? every(names_.slots[*number], *number, term) : formulas_.constant(true);
  }

  const Formula* size_at_most(std::uint64_t size) {
    if (size != kNoLimit) turning_sizes_.push_back(size + 1);
    return formulas_.size_at_most(size);
  }

  const Formula* translate(const Term& leaf) {
    std::vector<const Formula*> parts;
    if (leaf.kind == Term::Kind::properties) {
      for (const Property& property : leaf.properties) {
        parts.push_back(every(property.name, property.value));
      }
    } else if (leaf.kind == Term::Kind::required) {
      for (const std::string_view name : leaf.names) {
        parts.push_back(formulas_.negate(every(name, shapes_.false_term())));
      }
    } else if (leaf.kind == Term::Kind::member_count) {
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
  std::vector<Claim> others_;
  ObjectTable table_;
  NamedSlots names_;
  std::vector<KeyClass> classes_;
  std::vector<const Term*> rules_;  // The `members` terms that hold.
  std::vector<std::uint64_t> turning_sizes_;
  bool declares_keys_ = false;
  bool speaks_of_others_ = false;
};

}  // namespace

ObjectTable make_object_table(NormalForm& normal, Formulas& formulas, const Branch& branch) {
  return TableBuilder(normal, formulas, branch).run();
}

}  // namespace guideway::schema

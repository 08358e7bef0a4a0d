#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/schema/predicate.h"

namespace guideway::schema::reader {

// A quick and incomplete test of whether two predicates exclude each other: by type, by listed
// values, or by a required member, as in a tagged union. It relies on no predicate that may be an
// approximation, so its answers hold for duals too.
class Overlaps {
 public:
  Overlaps(const Predicate* never, const regular::Expr* any_key)
      : never_(never), any_key_(any_key) {}

  // False only if no value of these types satisfies both.
  bool possible(const Predicate* a, const Predicate* b, Types types) {
    return possible(a, b, types, 2);
  }

  // The types of value that two of the predicates might share. It takes time in proportion to them.
  Types shared_types(std::span<const Predicate* const> predicates);

 private:
  // Some of what a predicate asserts without condition.
  struct Outline {
    Types types = kAllTypes;
    const Predicate* values = nullptr;
    const Predicate* closed = nullptr;  // A members predicate that forbids all but its names.
    std::vector<std::string_view> required;
    std::vector<const Predicate*> properties;
  };

  bool possible(const Predicate* a, const Predicate* b, Types types, int depth);
  bool are_tagged_by(std::span<const Predicate* const> predicates, std::string_view name);
  bool members_clash(const Outline& a, const Outline& b, int depth);
  const Predicate* member(const Outline& outline, std::string_view name) const;
  const Outline& outline_of(const Predicate* predicate);
  void add(const Predicate* predicate, Outline& outline, int depth) const;

  const Predicate* never_;
  const regular::Expr* any_key_;
  std::unordered_map<const Predicate*, Outline> outlines_;
};

}  // namespace guideway::schema::reader

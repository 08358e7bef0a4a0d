#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/schema/term.h"

namespace guideway::schema::reader {

// Sees at a glance that two terms exclude each other: by type, by listed values, or by a required
// member, as in a tagged union. It relies on no term that may be an approximation.
class Overlaps {
 public:
  Overlaps(const Term* never, const regular::Expr* any_key) : never_(never), any_key_(any_key) {}

  // False only if no value of these types satisfies both.
  bool possible(const Term* a, const Term* b, Types types) { return possible(a, b, types, 2); }

  // The types of value that two of the terms might share. It takes time in proportion to them.
  Types shared_types(std::span<const Term* const> terms);

 private:
  // Some of what a term asserts without condition.
  struct Outline {
    Types types = kAllTypes;
    const Term* values = nullptr;
    const Term* closed = nullptr;  // A members term that forbids all but its names.
    std::vector<std::string_view> required;
    std::vector<const Term*> properties;
  };

  bool possible(const Term* a, const Term* b, Types types, int depth);
  bool are_tagged_by(std::span<const Term* const> terms, std::string_view name);
  bool members_clash(const Outline& a, const Outline& b, int depth);
  const Term* member(const Outline& outline, std::string_view name) const;
  const Outline& outline_of(const Term* term);
  void add(const Term* term, Outline& outline, int depth) const;

  const Term* never_;
  const regular::Expr* any_key_;
  std::unordered_map<const Term*, Outline> outlines_;
};

}  // namespace guideway::schema::reader

#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// The options of a `one` term about objects, indexed by the key that best tells them apart. It
// keeps a tagged union linear: an option need not be negated where the tag rules it out.
struct Rivals {
  struct Entry {
    std::string_view tag;  // A value that the option allows at `key`, as JSON text.
    std::size_t option;

    auto operator<=>(const Entry&) const = default;
  };

  static const Rivals& of(NormalForm& normal, const Predicate& one);

  // The options that might hold for an object. `tags` is the shape of its value at `key`, or null
  // if it may have none.
  std::vector<std::size_t> possible(NormalForm& normal, const Predicate& one, Shape* tags) const;

  std::string_view key = {};
  std::span<const Entry> tagged = {};  // Sorted.
  std::span<const std::size_t> untagged = {};
};

}  // namespace guideway::schema

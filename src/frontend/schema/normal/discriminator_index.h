#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// The options of a `one` predicate about objects, indexed by their *discriminator*: the key that
// best tells them apart. A value of that key is a *tag*.
//
// The branch for one option must say that all the others fail, which would be quadratic. But an
// option that allows none of the branch's tags fails already, and need not be mentioned.
struct DiscriminatorIndex {
  struct Entry {
    std::string_view tag;  // A value that the option allows at `key`, as JSON text.
    std::size_t option;
    const Predicate* value;  // What the option says of `key`.

    auto operator<=>(const Entry&) const = default;
  };

  // It is made once for each predicate, in the arena.
  static const DiscriminatorIndex& of(NormalForm& normal, const Predicate& one);

  // The options that might hold for an object. `tags` is the shape of its value at `key`, or null
  // if it may have none.
  std::vector<std::size_t> possible(NormalForm& normal, const Predicate& one, Shape* tags) const;

  std::string_view key = {};
  std::span<const Entry> tagged = {};          // Sorted.
  std::span<const std::size_t> untagged = {};  // The options that list no values for `key`.
};

}  // namespace guideway::schema

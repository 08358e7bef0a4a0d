#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/shape.h"
#include "grammar/workspace.h"
#include "guideway/error.h"

namespace guideway::schema {

// A set of strings: a regular language, with some strings added or taken out. The strings of an
// enum are such exceptions, so they stay with their constraint and never fill the shared store.
struct StringSet {
  struct Exception {
    std::string_view text;
    bool is_member;  // The opposite of what the language says.
  };

  const regular::Expr* language;
  std::span<const Exception> exceptions = {};  // Sorted.
};

// Works out the strings and the numbers of shapes. Both kinds of set are closed under and, or and
// not, so this is a plain recursion over the predicates, whose results are kept on them and on the
// shapes.
class Scalars {
 public:
  Scalars(grammar::Workspace& workspace, Shapes& shapes, const json::Value& document)
      : workspace_(workspace), shapes_(shapes), document_(document) {}

  // Where the predicate is in the document, or else the root.
  Location locate(const Predicate& predicate) const;

  const StringSet& strings(Shape& shape);
  const number::Set* numbers(Shape& shape);

  // How many strings the language gives, once its exceptions are taken out, or `cap` if more.
  std::uint64_t count_unlisted(const StringSet& strings, std::uint64_t cap);

  // How many values are neither arrays nor objects, or `cap` if more.
  std::uint64_t count(Shape& shape, std::uint64_t cap);

  // Appends the JSON text of each value that is best kept as a literal: null, the booleans, and the
  // strings and integers of enums. Returns true only if the shape has no other value.
  bool list(Shape& shape, std::vector<std::string_view>& literals);

 private:
  const StringSet* strings(Assertion assertion);
  const StringSet* strings_of(const Predicate& predicate);
  const StringSet* combine(Predicate::Kind kind, std::span<const StringSet* const> parts);
  const number::Set* numbers(Assertion assertion);
  const number::Set* numbers_of(const Predicate& predicate);

  grammar::Workspace& workspace_;
  Shapes& shapes_;
  const json::Value& document_;
};

// The canonical JSON text of a string, in the arena.
std::string_view spell(Arena& arena, std::string_view text);

}  // namespace guideway::schema

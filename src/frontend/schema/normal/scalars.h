#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/shape.h"
#include "grammar/workspace.h"
#include "guideway/error.h"

namespace guideway::schema {

// A regular language with some exceptions, which keep enums out of the shared store.
struct StringSet {
  struct Exception {
    std::string_view text;
    bool is_member;  // The opposite of what the language says.
  };

  const regular::Expr* language;
  std::span<const Exception> exceptions = {};  // Sorted.
};

// The strings and the numbers in shapes.
class Scalars {
 public:
  Scalars(grammar::Workspace& workspace, Shapes& shapes, const json::Value& document)
      : workspace_(workspace), shapes_(shapes), document_(document) {}

  // Where the term is in the document, or else the root.
  Location locate(const Predicate& term) const;

  const StringSet& strings(Shape& shape);
  const number::Set* numbers(Shape& shape);

  // How many strings the language gives, once its exceptions are taken out, or `cap` if more.
  std::uint64_t count_unlisted(const StringSet& strings, std::uint64_t cap);

  // How many members are neither arrays nor objects, or `cap` if more.
  std::uint64_t count(Shape& shape, std::uint64_t cap);

  // Appends the text of each member that is best kept as a word: null, the booleans, and the
  // strings and integers of enums. Returns whether the shape plainly has no other member.
  bool list(Shape& shape, std::vector<std::string_view>& words);

 private:
  const StringSet* strings(Assertion claim);
  const StringSet* strings_of(const Predicate& term);
  const StringSet* combine(Predicate::Kind kind, std::span<const StringSet* const> parts);
  const number::Set* numbers(Assertion claim);
  const number::Set* numbers_of(const Predicate& term);

  grammar::Workspace& workspace_;
  Shapes& shapes_;
  const json::Value& document_;
};

// The canonical JSON text of a string, in the arena.
std::string_view spell(Arena& arena, std::string_view text);

}  // namespace guideway::schema

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/tagged.h"

namespace guideway::schema {

// The keys, values and tags of tagged members, as edges.
class TaggedSyntax {
 public:
  TaggedSyntax(Context& context, MemberTags tags, const regular::Expr* strings);

  // Throws unsupported if the form counts on a key or a string that cannot be written.
  void check(const ObjectForm& form);

  // A form's names, each with the tag after it.
  ObjectForm::Keys names(const ObjectForm& form);

  grammar::Edge before_key(grammar::State* next);
  // A key of a class, and the tag after it, that is none of `taken`.
  grammar::Edge other_key(const Slot& slot, const grammar::WordTrie* taken, grammar::State* next);
  // What such an edge has just read.
  std::string_view last_key(std::string_view output) const;
  // The ways to write a value and the tag after it.
  void add_value(Shape& shape, grammar::State* next, std::vector<grammar::Edge>& edges);

 private:
  void check_keys(const Slot& slot);
  // The strings of a shape that are not listed, or null if there are none. It appends the others.
  const regular::Expr* bare_strings(Shape& shape, std::vector<std::string_view>& listed);
  const regular::Expr* key_characters();
  [[noreturn]] void refuse(const Shape& shape, const std::string& message) const;

  Context& context_;
  regular::Store& store_;
  MemberTags tags_;
  const regular::Expr* strings_;
  const regular::Expr* keys_ = nullptr;
  const grammar::WordTrie* before_key_ = nullptr;
  const grammar::WordTrie* after_value_ = nullptr;
  Term no_string_{.kind = Term::Kind::types,
                  .types = static_cast<Types>(kAllTypes & ~type_bit(json::Kind::string))};
};

}  // namespace guideway::schema

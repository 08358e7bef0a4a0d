#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/states/member_syntax.h"
#include "frontend/schema/tagged.h"

namespace guideway::schema {

// The keys, values and tags of tagged members, as edges.
class TaggedSyntax final : public MemberSyntax {
 public:
  TaggedSyntax(Context& context, MemberTags tags, const regular::Expr* strings);

  // The rule for the members of a satisfiable shape that has only objects.
  grammar::RuleState* rule(Shape& shape);

  // A key includes the tag after it, and so does a value.
  grammar::RuleState::Body between(Gap gap, grammar::RuleState* key, std::uint32_t depth) override;
  std::string_view literal(std::string_view name) override;
  grammar::Edge names(const grammar::LiteralTrie* names, grammar::RuleState* next) override {
    return grammar::Edge::read(names, next);
  }
  grammar::RuleState* before_value(grammar::RuleState* value) override { return value; }
  bool ban_spans_members() override;
  grammar::Edge other_key(const Slot& slot, ExcludedStrings taken,
                          grammar::RuleState* next) override;
  std::string_view last_key(std::string_view output) override;
  void add_value(Shape& shape, std::uint32_t depth, grammar::RuleState* next,
                 std::vector<grammar::Edge>& edges) override;

 private:
  class Start;

  std::optional<grammar::StaticBound> static_bound(ObjectForm& form);
  // Throws unsupported if the form counts on a key or a string that cannot be written.
  void check(const ObjectForm& form);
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
  const grammar::LiteralTrie* before_key_ = nullptr;
  const grammar::LiteralTrie* after_value_ = nullptr;
  std::optional<bool> ban_spans_members_;
  Predicate no_string_{.kind = Predicate::Kind::types,
                       .types = static_cast<Types>(kAllTypes & ~type_bit(json::Kind::string))};
};

}  // namespace guideway::schema

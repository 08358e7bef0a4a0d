#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/object_table.h"
#include "frontend/schema/states/context.h"

namespace guideway::schema {

// How the members of an object are written: as JSON, or in a model's own style.
class MemberSyntax {
 public:
  // The start of an object, or the place after a member.
  struct Gap {
    bool is_empty = false;
    bool may_end = false;
    std::uint32_t names = 0;  // How many named keys may come next.
  };

  // What may follow a member, or the start. `key` is null if no member may. If the object may end
  // by an edge, that one is first.
  virtual grammar::RuleState::Body between(Gap gap, grammar::RuleState* key,
                                           std::uint32_t depth) = 0;

  // A name as a literal that lives in the arena. Different names stay different.
  virtual std::string_view literal(std::string_view name) = 0;

  // An edge that reads one of such names.
  virtual grammar::Edge names(const grammar::LiteralTrie* names, grammar::RuleState* next) = 0;

  // A key of a class that is none of `taken`, and the literal that such an edge has just read. That
  // lasts until the next call, and no longer than `output`.
  virtual grammar::Edge other_key(const Slot& slot, ExcludedStrings taken,
                                  grammar::RuleState* next) = 0;
  virtual std::string_view last_key(std::string_view output) = 0;

  // The state between a key and the state that reads its value.
  virtual grammar::RuleState* before_value(grammar::RuleState* value) = 0;

  // As Context::ban_spans_values(), for members in this syntax.
  virtual bool ban_spans_members() = 0;

  // The named keys of a table as other_key() would read them, given the trie of their literals.
  virtual const grammar::LiteralTrie* as_other_keys(const ObjectTable& /*table*/,
                                                    const grammar::LiteralTrie* names) {
    return names;
  }

  // The key that a value belongs to.
  struct Key {
    const Slot& slot;
    std::string_view literal = {};  // For a key of a class: from last_key(), or empty in a guess.
  };

  // Appends the ways to write a value.
  virtual void add_value(Key key, Shape& shape, std::uint32_t depth, grammar::RuleState* next,
                         std::vector<grammar::Edge>& edges) = 0;

  bool is_json() const { return is_json_; }

 protected:
  explicit MemberSyntax(bool is_json) : is_json_(is_json) {}
  ~MemberSyntax() = default;

 private:
  bool is_json_;
};

}  // namespace guideway::schema

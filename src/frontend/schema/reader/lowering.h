#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/schema/reader/approximations.h"
#include "frontend/schema/reader/common_steps.h"
#include "frontend/schema/reader/diagnostics.h"
#include "frontend/schema/reader/dynamic_scope.h"
#include "frontend/schema/reader/keywords.h"
#include "frontend/schema/reader/reader.h"
#include "frontend/schema/reader/resources.h"
#include "frontend/schema/reader/subschema.h"
#include "frontend/schema/reader/terms.h"
#include "support/intern_table.h"

namespace guideway::schema::reader {

// Turns the subschemas that the root can reach into terms. Nested subschemas are read by recursion
// and the targets of references from a queue, so the depth of the stack is that of the JSON.
class Lowering {
 public:
  Lowering(const JsonSchemaOptions& options, grammar::Workspace& workspace, Arena& scratch,
           Diagnostics& diagnostics, Resources& resources, DynamicScopes& scopes, SetNotes& sets);

  // Null if dynamic references turned up that need the schema to be read again.
  const Predicate* run();

 private:
  // A subschema that is being read.
  struct Reading {
    Subschema& subschema;
    const Keywords& keywords;
  };
  // A term that can be worked out only when every subschema is read.
  struct Deferred {
    Keyword keyword;
    const Subschema* subschema;
    const Predicate* value;  // The term of the keyword's own schema.
    Predicate* term;
  };

  // lowering.cc
  Subschema& nested(const json::Value& schema, const Subschema& outer);
  Subschema& queued(Place place, Scope scope);
  std::pair<Subschema*, bool> find_or_add(Place place, Scope scope);
  void read(Subschema& subschema, Keywords& keywords);
  void drop_unknown(Keywords& keywords, const Dialect& dialect);
  void read_keyword(const Reading& reading, Keyword keyword, const json::Value& value);
  void add(const Predicate* part);
  void add(const Predicate& part) { add(terms_.make(part)); }
  void defer(const Reading& reading, Keyword keyword, const json::Value& value);
  void settle_deferred();
  void require(bool holds, Keyword keyword, const json::Value& value, std::string_view expected) {
    if (!holds) diagnostics_.require(holds, value, name_of(keyword), expected);
  }
  const Predicate* unenforceable(const json::Value& where, std::string reason);

  // applicators.cc
  void apply(const Reading& reading, Subschema* target, const Predicate* condition,
             const json::Value& source);
  void read_reference(const Reading& reading, Keyword keyword, const json::Value& value);
  void read_branches(const Reading& reading, Keyword keyword, const json::Value& value);
  void read_negation(const Reading& reading, const json::Value& value);
  void read_condition(const Reading& reading, const json::Value& value);
  void read_dependencies(const Reading& reading, Keyword keyword, const json::Value& value);

  // scalars.cc
  bool read_type(const json::Value& value);
  void read_values(Keyword keyword, const json::Value& value);
  void read_number(const Keywords& keywords, bool integer);
  const number::Set* number_set(const Keywords& keywords, Keyword keyword);
  void leave_out_excess_steps(const Predicate& root);
  void read_string(const Keywords& keywords);
  const regular::Expr* pattern(std::string_view text, const json::Value& where);
  const regular::Expr* format(const json::Value& value);
  std::uint64_t count(const Keywords& keywords, Keyword keyword, std::uint64_t if_absent);
  void read_counts(const Keywords& keywords, Keyword min, Keyword max, Predicate::Kind kind);

  // containers.cc
  void read_properties(const Reading& reading, const json::Value& value);
  void read_required(const json::Value& value);
  std::span<const std::string_view> names(Keyword keyword, const json::Value& value);
  void read_other_members(const Reading& reading);
  void read_pattern_properties(const Reading& reading, const json::Value& value);
  Predicate* add_members(const regular::Expr* keys, const Predicate* value,
                         const json::Value& source);
  void read_items(const Reading& reading);
  void read_unique(const json::Value& value);
  void read_contains(const Reading& reading, const json::Value& value);

  const JsonSchemaOptions& options_;
  regular::Store& expressions_;
  number::Store& numbers_;
  Arena& arena_;
  Arena& scratch_;
  Diagnostics& diagnostics_;
  Resources& resources_;
  DynamicScopes& scopes_;
  SetNotes& sets_;
  Terms terms_;
  Approximations approximations_;

  InternTable<Subschema> subschemas_;
  std::vector<Subschema*> queue_;
  std::vector<Subschema*> appliers_;  // Those with applications.
  std::vector<Deferred> deferred_;
  std::vector<const Predicate*> parts_;  // A stack: the parts so far of each subschema being read.
  std::vector<StepTerm> steps_;
  std::uint64_t unique_count_ = 0;
  const Predicate* integers_ = nullptr;      // A number is an integer.
  const Predicate* bare_integer_ = nullptr;  // The value is one.
};

}  // namespace guideway::schema::reader

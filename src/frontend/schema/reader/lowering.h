#pragma once

#include <utility>
#include <vector>

#include "frontend/schema/reader/dynamic_scope.h"
#include "frontend/schema/reader/keyword_context.h"
#include "frontend/schema/reader/loose_spellings.h"
#include "frontend/schema/reader/resources.h"
#include "frontend/schema/reader/subschema.h"
#include "frontend/schema/reader/validation_keywords.h"
#include "support/memo.h"

namespace guideway::schema::reader {

// One pass over a schema, which turns the subschemas that the root can reach into predicates. It
// reads the *applicators* itself, which are the keywords that hold or refer to other schemas, and
// leaves the rest to ValidationKeywords.
//
// Nested subschemas are read by recursion and the targets of references from a queue, so the stack
// is only as deep as the JSON, however long a chain of references is.
class Lowering {
 public:
  // `scratch` holds what is needed only while the schema is read.
  Lowering(const JsonSchemaOptions& options, grammar::Workspace& workspace, Arena& scratch,
           Diagnostics& diagnostics, Resources& resources, DynamicScopes& scopes, SetNotes& sets);

  // The root's predicate. Null if dynamic references turned up that need another pass.
  const Predicate* run();

 private:
  // A subschema that is being read.
  struct Reading {
    Subschema& subschema;
    const Keywords& keywords;
  };
  // A keyword whose predicate can be worked out only when every subschema is read.
  struct Deferred {
    Keyword keyword;
    const Subschema* subschema;
    const Predicate* value;  // The predicate of the keyword's own schema.
    Predicate* predicate;    // To be filled in.
  };

  // Reads a schema that lies inside `outer`, unless it has been met before. Its predicate may be a
  // placeholder, or reach one, so a caller may refer to it but must not look inside.
  Subschema& nested(const json::Value& schema, const Subschema& outer);
  // The target of a reference. It is read later, and has a placeholder until then.
  Subschema& queued(SchemaRef ref, Scope scope);
  // With whether it is new.
  std::pair<Subschema*, bool> find_or_add(SchemaRef ref, Scope scope);
  void read(Subschema& subschema, Keywords& keywords);
  // Replaces the parts from `first_part` on with "these, or null".
  void allow_null(std::size_t first_part, const json::Value& schema);
  void drop_unknown(Keywords& keywords, const Dialect& dialect);
  void read_keyword(const Reading& reading, Keyword keyword, const json::Value& value);
  // For a keyword that must look inside its schema's predicate, or at the schemas applied beside
  // it.
  void defer(const Reading& reading, Keyword keyword, const json::Value& value);
  void settle_deferred();
  void declare_no_keys(const Predicate& root);

  // Records an Application of `target` to the same value. It adds no predicate.
  void apply(const Reading& reading, Subschema* target, const Predicate* condition,
             const json::Value& source);
  void read_reference(const Reading& reading, Keyword keyword, const json::Value& value);
  void read_conjunct(const Reading& reading, const json::Value& schema);
  void read_branches(const Reading& reading, Keyword keyword, const json::Value& value);
  void read_negation(const Reading& reading, const json::Value& value);
  void read_condition(const Reading& reading, const json::Value& value);
  void read_dependencies(const Reading& reading, Keyword keyword, const json::Value& value);

  void read_properties(const Reading& reading, const json::Value& value);
  // patternProperties and additionalProperties.
  void read_other_members(const Reading& reading);
  void read_pattern_properties(const Reading& reading, const json::Value& value);
  // Adds a `members` predicate and returns it, or returns null if it would say nothing.
  Predicate* add_members(const regular::Expr* keys, const Predicate* value,
                         const json::Value& source);
  void read_items(const Reading& reading);
  void read_contains(const Reading& reading, const json::Value& value);

  KeywordContext context_;
  LooseSpellings loose_;
  ValidationKeywords validation_;
  PredicateFactory& factory_;
  regular::Store& expressions_;
  Arena& arena_;
  Arena& scratch_;
  Resources& resources_;
  DynamicScopes& scopes_;

  Memo<std::pair<const json::Value*, Scope>, Subschema*> subschemas_;
  std::vector<Subschema*> queue_;
  std::vector<Subschema*> appliers_;  // Those that have applications.
  std::vector<Deferred> deferred_;
  std::vector<Predicate*> empty_properties_;  // Each is true for now.
};

}  // namespace guideway::schema::reader

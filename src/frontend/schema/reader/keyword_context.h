#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/schema/reader/approximations.h"
#include "frontend/schema/reader/diagnostics.h"
#include "frontend/schema/reader/keywords.h"
#include "frontend/schema/reader/predicate_factory.h"
#include "frontend/schema/reader/reader.h"

namespace guideway::schema::reader {

// What the code for any keyword works with, during one pass over a schema.
struct KeywordContext {
  KeywordContext(const JsonSchemaOptions& schema_options, grammar::Workspace& workspace,
                 Diagnostics& schema_diagnostics, SetNotes& set_notes)
      : options(schema_options),
        expressions(workspace.expressions),
        numbers(workspace.numbers),
        arena(workspace.arena),
        diagnostics(schema_diagnostics),
        sets(set_notes),
        factory(workspace.arena, schema_diagnostics),
        approximations(factory, workspace.expressions) {
    parts.reserve(64);
  }
  KeywordContext(const KeywordContext&) = delete;
  KeywordContext& operator=(const KeywordContext&) = delete;

  // Adds a predicate to the conjunction of the subschema that is being read.
  void add(const Predicate* part) {
    if (part != factory.always()) parts.push_back(part);
  }
  void add(const Predicate& part) { add(factory.make(part)); }

  // Throws a syntax error that says what the keyword's value must be, unless `holds`.
  void require(bool holds, Keyword keyword, const json::Value& value,
               std::string_view expected) const {
    if (!holds) diagnostics.require(holds, value, name_of(keyword), expected);
  }

  // Throws unsupported. In a lenient read it records the keyword as unenforced instead, and returns
  // a predicate to stand for it, which rules out no value even where it is negated.
  const Predicate* unenforceable(const json::Value& where, std::string reason) {
    diagnostics.refuse(where, std::move(reason));
    return approximations.unknown();
  }

  const JsonSchemaOptions& options;
  regular::Store& expressions;
  number::Store& numbers;
  Arena& arena;  // The workspace's, for all that a predicate points to.
  Diagnostics& diagnostics;
  SetNotes& sets;
  PredicateFactory factory;
  Approximations approximations;
  // A stack: the conjunction so far of each subschema that is being read, the innermost last.
  std::vector<const Predicate*> parts;
};

}  // namespace guideway::schema::reader

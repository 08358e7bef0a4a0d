#pragma once

// Reads a JSON Schema of any draft into predicates (predicate.h). This is the only stage that knows
// about keywords, drafts and references.
//
//   keywords.h, dialect.h        which keywords exist, and which are in force in each draft
//   loose_spellings.h            puts each subschema into standard spelling before it is read
//   resources.h, dynamic_scope.h what a reference names
//   lowering.h                   the walk over subschemas, and the keywords that hold schemas
//   validation_keywords.h        the keywords that hold none
//   keyword_context.h            what both use to add a predicate or to report a fault
//   unevaluated.h                unevaluatedProperties and unevaluatedItems, as plain predicates
//   approximations.h             keeps inexact predicates on the safe side under negation
//
// The promise. Every value that satisfies the result is valid under the schema, but for what is
// listed in workspace.unenforced. The converse holds too, except that a few formats allow fewer
// strings than their standards do. A known keyword that cannot be enforced is an error, or a note
// in a lenient read, and is never dropped in silence. A name that is no keyword is ignored.
//
// Memory and threads. Predicates lie in the workspace's arena and point into the document, which
// must live as long. All else is in a scratch arena that is freed on return. The caller holds the
// program's lock, and the reader takes none of its own.
//
// To add a keyword:
//
//   1. Add it to Keyword in keywords.h, within the group for its type, and add its name at the same
//      position in kNames in keywords.cc. Sets of keywords are written as ranges of that
//      enumeration, so check which range_of() calls now include it.
//   2. In dialect.cc, add it to the kNewIn... set of its first draft, or every draft will have it.
//      Check that it is in the right one of kValidation and kApplicators. A keyword of no draft
//      needs none of this step. If it takes a number, a boolean, a list or a map, add it to the
//      matching kTake... set in loose_spellings.cc.
//   3. Read it. If it holds no schema, write a method of ValidationKeywords; otherwise write one of
//      Lowering, and get the predicate of each schema from nested(). Call the method from
//      Lowering::read_keyword(). A keyword about numbers or strings instead joins read_number() or
//      read_string(), which each make one predicate of their group. The method checks the keyword's
//      value with KeywordContext::require(), and states its meaning with add().
//   4. If it holds schemas: call apply() for each that applies to the same value, so that cycles
//      are found and the unevaluated keywords see through it. Record on the Subschema any keys or
//      items that it evaluates. If its value is a map of schemas, or is data that could be taken
//      for a schema, say so in what_is_in() in resources.cc.
//   5. List it in docs/json-schema.md, and test it in tests/schema/reader_test.cc, under `not` too.
//
// What its predicate must promise:
//
//   - It holds for every value of a type that the keyword is not about.
//   - It is exact, since it may be negated. If it can only be stricter than the keyword, give
//     Approximations the looser form to use under negation. If the keyword cannot be enforced, add
//     what KeywordContext::unenforceable() returns.
//   - Its `source` is the keyword's value, for messages, and `written` is set only as predicate.h
//     says.
//   - Work in proportion to the input is charged with spend().
//
// Nothing after the reader changes, as long as the existing kinds of Predicate can express the
// keyword. A new kind is a larger matter. Shapes must know its type (normal/shape.cc); Scalars,
// ArrayForm or make_object_table() must handle it both holding and failing; and so must any code
// that interprets predicates directly, which a search for Predicate::Kind finds.
//
// A new value of `format` needs none of this: see formats.h.

#include <cstdint>
#include <vector>

#include "frontend/schema/predicate.h"
#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "json/value.h"

namespace guideway::schema {

// What a read and its caller tell each other about uniqueItems. Only the normal form can find that
// the items of a set cannot be counted. The caller then reads the schema again with that keyword
// listed here, so that it is refused, or left out, as any other would be.
struct SetNotes {
  bool has_sets = false;     // Set by a read that meets uniqueItems.
  bool needs_items = false;  // Set by a read in which some array needs more than one item.
  // Set by the caller: the Predicate::min of each `unique` predicate to refuse. Those numbers are
  // the same in every read.
  std::vector<std::uint64_t> uncountable = {};
};

// The predicate for a JSON Schema of any draft. `root` and the predicates live in the workspace's
// arena. Annotations that look like assertions, and whatever a lenient read leaves out, are added
// to workspace.unenforced. Errors carry the JSON Pointer of the keyword at fault.
//
// A predicate's `source` may lie in one of options.documents, and is null on predicates that
// several subschemas share: true, false and bare types.
const Predicate* read_schema(const json::Value& root, const JsonSchemaOptions& options,
                             grammar::Workspace& workspace, SetNotes& sets);

}  // namespace guideway::schema

#include "frontend/schema/reader/reader.h"

#include "frontend/schema/reader/lowering.h"

namespace guideway::schema {

const Predicate* read_schema(const json::Value& root, const JsonSchemaOptions& options,
                             grammar::Workspace& workspace, SetNotes& sets) {
  Arena scratch;
  reader::Diagnostics diagnostics(root, options.lenient);
  reader::Resources resources(root, options, workspace, scratch, diagnostics);
  reader::DynamicScopes scopes(resources);
  const Predicate* term = nullptr;
  do {
    term =
        reader::Lowering(options, workspace, scratch, diagnostics, resources, scopes, sets).run();
  } while (term == nullptr);
  diagnostics.report(workspace.unenforced);
  return term;
}

}  // namespace guideway::schema

#include "frontend/schema/reader/reader.h"

#include "frontend/schema/reader/lowering.h"

namespace guideway::schema {

const Predicate* read_schema(const json::Value& root, const JsonSchemaOptions& options,
                             grammar::Workspace& workspace, SetNotes& sets) {
  Arena scratch;
  reader::Diagnostics diagnostics(root, options.lenient);
  reader::Resources resources(root, options, workspace, scratch, diagnostics);
  reader::DynamicScopes scopes(resources);
  const Predicate* predicate = nullptr;
  // A pass that meets a new name of a dynamic reference must be repeated with that name tracked.
  do {
    predicate =
        reader::Lowering(options, workspace, scratch, diagnostics, resources, scopes, sets).run();
  } while (predicate == nullptr);
  diagnostics.report(workspace.unenforced);
  return predicate;
}

}  // namespace guideway::schema

#include "frontend/schema/schema.h"

#include <algorithm>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/reader/reader.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/states/value_state.h"
#include "guideway/error.h"

namespace guideway::schema {
namespace {

// Follows required keys down to the part of an unsatisfiable shape that is to blame.
Location find_culprit(NormalForm& normal, Shape* shape, const Predicate* predicate) {
  std::vector<const Shape*> path;
  while (shape->sorts == type_bit(json::Kind::object) && normal.objects(*shape).size() == 1) {
    path.push_back(shape);
    const std::span<const Slot> slots = normal.objects(*shape).front()->table().slots;
    const auto slot = std::ranges::find_if(slots, [&](const Slot& candidate) {
      return candidate.required && !normal.is_satisfiable(candidate.value);
    });
    if (slot == slots.end() || std::ranges::count(path, slot->value) != 0) break;
    shape = slot->value;
    if (shape->last.predicate != nullptr && shape->last.predicate->source != nullptr)
      predicate = shape->last.predicate;
  }
  return path.empty() ? Location{""} : normal.locate(*predicate);
}

// A schema as one read has left it, which may have no value.
struct Attempt {
  Root root;
  const Predicate* predicate;
  bool is_satisfiable;
};

Attempt read_once(const json::Value& document, const JsonSchemaOptions& options, bool objects_only,
                  grammar::Workspace& workspace, SetNotes& sets) {
  const Predicate* root = read_schema(document, options, workspace, sets);
  Context& context = *workspace.arena.make<Context>(workspace, document, options);
  Shapes& shapes = context.normal.shapes();
  Shape* shape = shapes.refine(shapes.anything(), {root});
  if (objects_only) {
    const Predicate object{.kind = Predicate::Kind::types, .types = type_bit(json::Kind::object)};
    shape = shapes.refine(shape, {workspace.arena.make<Predicate>(object)});
  }
  const bool is_satisfiable = context.normal.is_satisfiable(shape);
  // A set whose items cannot be counted must be refused now, and not in the middle of an output.
  if (sets.has_sets && sets.needs_items) context.normal.explore(shape);
  return {{context, shape}, root, is_satisfiable};
}

}  // namespace

grammar::RuleState* compile(std::string_view text, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace) {
  return compile(json::parse(text, workspace.arena, workspace.limits.nesting), options, workspace);
}

grammar::RuleState* compile(const json::Value& document, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace) {
  const Root root = read_root(document, options, false, workspace);
  return value_state(root.context, root.shape, 0);
}

grammar::RuleState* compile_object(const json::Value& document, const JsonSchemaOptions& options,
                                   grammar::Workspace& workspace) {
  const Root root = read_root(document, options, true, workspace);
  return value_state(root.context, root.shape, 0);
}

Root read_root(const json::Value& document, const JsonSchemaOptions& options, bool objects_only,
               grammar::Workspace& workspace) {
  const std::size_t notes = workspace.unenforced.size();
  for (SetNotes sets;;) {
    const auto [root, predicate, is_satisfiable] =
        read_once(document, options, objects_only, workspace, sets);
    NormalForm& normal = root.context.normal;
    const std::vector<std::uint64_t>& uncountable = normal.uncountable();
    if (is_satisfiable && uncountable.empty()) return root;
    workspace.unenforced.resize(notes);
    // A set may need more items than closed objects give, and a recursive object another key.
    if (options.close_objects) {
      JsonSchemaOptions open = options;
      open.close_objects = false;
      return read_root(document, open, objects_only, workspace);
    }
    if (uncountable.empty()) {
      throw Error(ErrorCode::unsatisfiable,
                  objects_only ? "no object satisfies the schema"
                               : "no value that can be generated satisfies the schema",
                  find_culprit(normal, root.shape, predicate));
    }
    sets.uncountable.insert(sets.uncountable.end(), uncountable.begin(), uncountable.end());
  }
}

}  // namespace guideway::schema

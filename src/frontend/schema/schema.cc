#include "frontend/schema/schema.h"

#include <algorithm>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/reader/reader.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/states/value_state.h"
#include "guideway/error.h"
#include "support/flat_set.h"

namespace guideway::schema {
namespace {

// The schema that a shape's author gave for a key, if there is one that simply holds.
const json::Value* schema_of_key(const Shape& shape, std::string_view key) {
  FlatSet<const Predicate*> holding;
  for (const Assertion assertion : shape.assertions()) {
    if (assertion.holds) holding.insert(assertion.predicate);
  }
  for (std::uint32_t i = 0; i < holding.size(); ++i) {
    const Predicate& predicate = *holding[i];
    spend(1 + predicate.parts.size());
    if (predicate.kind == Predicate::Kind::all) {
      for (const Predicate* part : predicate.parts) holding.insert(part);
    } else if (predicate.kind == Predicate::Kind::properties && predicate.source != nullptr) {
      if (const json::Value* schema = predicate.source->find(key)) return schema;
    }
  }
  return nullptr;
}

// Follows required keys down to the part of an unsatisfiable shape that is to blame.
Location find_culprit(NormalForm& normal, Shape* shape) {
  std::vector<const Shape*> path;
  const json::Value* culprit = nullptr;
  while (shape->sorts == type_bit(json::Kind::object) && normal.objects(*shape).size() == 1) {
    path.push_back(shape);
    const std::span<const Slot> slots = normal.objects(*shape).front()->table().slots;
    const auto slot = std::ranges::find_if(slots, [&](const Slot& candidate) {
      return candidate.required && !normal.is_satisfiable(candidate.value);
    });
    if (slot == slots.end() || std::ranges::count(path, slot->value) != 0) break;
    if (const json::Value* schema = schema_of_key(*shape, slot->name)) culprit = schema;
    shape = slot->value;
  }
  return normal.locate({.source = culprit});
}

// A schema as one read has left it, which may have no value.
struct Attempt {
  Root root;
  bool is_satisfiable;
};

Attempt read_once(const json::Value& document, const JsonSchemaOptions& options,
                  const Wanted& wanted, grammar::Workspace& workspace, SetNotes& sets) {
  const Predicate* root = read_schema(document, options, workspace, sets);
  Context& context = *workspace.arena.make<Context>(workspace, document, options);
  Shapes& shapes = context.normal.shapes();
  Shape* shape = shapes.refine(shapes.anything(), {root});
  if (wanted.objects_only) shape = shapes.of_types(shape, type_bit(json::Kind::object));
  if (wanted.narrow) shape = wanted.narrow({context, shape}, *root);
  const bool is_satisfiable = context.normal.is_satisfiable(shape);
  // A set whose items cannot be counted must be refused now, and not in the middle of an output.
  if (sets.has_sets && sets.needs_items) context.normal.explore(shape);
  return {{context, shape}, is_satisfiable};
}

}  // namespace

grammar::RuleState* compile(std::string_view text, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace) {
  return compile(json::parse(text, workspace.arena, workspace.limits.nesting), options, workspace);
}

grammar::RuleState* compile(const json::Value& document, const JsonSchemaOptions& options,
                            grammar::Workspace& workspace) {
  return json_rule(read_root(document, options, {}, workspace));
}

grammar::RuleState* json_rule(const Root& root) { return value_state(root.context, root.shape, 0); }

Root read_root(const json::Value& document, const JsonSchemaOptions& options, const Wanted& wanted,
               grammar::Workspace& workspace) {
  const std::size_t notes = workspace.unenforced.size();
  for (SetNotes sets;;) {
    const auto [root, is_satisfiable] = read_once(document, options, wanted, workspace, sets);
    NormalForm& normal = root.context.normal;
    const std::vector<std::uint64_t>& uncountable = normal.uncountable();
    if (is_satisfiable && uncountable.empty()) return root;
    workspace.unenforced.resize(notes);
    // A set may need more items than closed objects give, and a recursive object another key.
    if (options.close_objects) {
      JsonSchemaOptions open = options;
      open.close_objects = false;
      return read_root(document, open, wanted, workspace);
    }
    if (uncountable.empty()) {
      throw Error(ErrorCode::unsatisfiable,
                  wanted.objects_only ? "no object satisfies the schema"
                                      : "no value that can be generated satisfies the schema",
                  find_culprit(normal, root.shape));
    }
    sets.uncountable.insert(sets.uncountable.end(), uncountable.begin(), uncountable.end());
  }
}

}  // namespace guideway::schema

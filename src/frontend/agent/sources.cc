#include "frontend/agent/sources.h"

#include <array>
#include <utility>

#include "frontend/agent/plain_schema.h"
#include "frontend/agent/repair.h"
#include "frontend/style/rules.h"
#include "frontend/style/writable.h"

namespace guideway::agent {

using composition::Part;
using grammar::RuleState;
using grammar::Workspace;

namespace {

constexpr schema::Types kObjects = schema::type_bit(json::Kind::object);

schema::Shape* writable_values(schema::Root root, const schema::Predicate& predicate,
                               const Notation& notation) {
  schema::NormalForm& normal = root.context.normal;
  root.shape = style::without_texts(root, notation.excludes);
  const style::Leniency leniency{notation.options.lenient,
                                 notation.options.lenient || notation.notes_sets};
  if (notation.parameters != nullptr) {
    schema::Shape* objects = normal.shapes().of_types(root.shape, kObjects);
    if (notation.value == nullptr || objects != normal.shapes().nothing()) {
      return style::writable({root.context, objects}, predicate, *notation.parameters, true,
                             leniency);
    }
  }
  return notation.value != nullptr
             ? style::writable(root, predicate, *notation.value, false, leniency)
             : root.shape;
}

RuleState* rule_for(const schema::Root& root, const Notation& notation) {
  Workspace& workspace = root.context.workspace;
  if (notation.parameters == nullptr || root.shape->sorts != kObjects) {
    if (notation.value == nullptr) return schema::json_rule(root);
    return workspace.arena.make<style::Rules>(root.context, *notation.value)->value(root.shape);
  }
  auto* rules = workspace.arena.make<style::Rules>(root.context, *notation.parameters);
  RuleState* members = rules->members(root.shape, notation.parameters->parameter);
  return notation.may_start_with_space ? rules->after_space(members) : members;
}

// A schema's rule, which is made when an output first comes near it.
class DeferredRule final : public RuleState {
 public:
  DeferredRule(const json::Value& schema, const Notation& notation, Workspace& workspace)
      : schema_(schema), notation_(notation), workspace_(workspace) {}

  std::optional<grammar::StaticBound> static_bound(terminal::Store& terminals) override {
    return body().edges.front().next->static_bound(terminals);
  }

 private:
  Body expand() override {
    edge_ = grammar::Edge::skip(rule_for(read_values(schema_, notation_, workspace_), notation_));
    return {{&edge_, 1}};
  }

  const json::Value& schema_;
  const Notation& notation_;
  Workspace& workspace_;
  grammar::Edge edge_;
};

}  // namespace

Part text_source(const Field& source, TextFrontend frontend) {
  if (!source.is(json::Kind::string)) source.fail(ErrorCode::syntax, "expected a string");
  return source.compiled([frontend](const json::Value& value, Workspace& workspace) {
    return frontend(value.text(), workspace);
  });
}

schema::Root read_values(const json::Value& document, const Notation& notation,
                         Workspace& workspace) {
  const schema::Wanted wanted{notation.objects_only,
                              [&](const schema::Root& root, const schema::Predicate& predicate) {
                                return writable_values(root, predicate, notation);
                              }};
  const auto read = [&](const json::Value& schema) {
    return schema::read_root(schema, notation.options, wanted, workspace);
  };
  return notation.is_loose ? read_with_repairs(document, workspace, read) : read(document);
}

Part schema_source(const Field& schema, std::shared_ptr<const Notation> notation) {
  return schema.compiled([notation = std::move(notation)](const json::Value& document,
                                                          Workspace& workspace) -> RuleState* {
    // States point into it.
    workspace.arena.make<std::shared_ptr<const Notation>>(notation);
    if (is_plain(document, *notation))
      return workspace.arena.make<DeferredRule>(document, *notation, workspace);
    return rule_for(read_values(document, *notation, workspace), *notation);
  });
}

}  // namespace guideway::agent

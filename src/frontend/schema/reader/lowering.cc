#include "frontend/schema/reader/lowering.h"

#include <array>
#include <utility>

#include "frontend/schema/reader/string_language.h"
#include "frontend/schema/reader/unevaluated.h"
#include "frontend/schema/reader/uri.h"
#include "support/check.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::schema::reader {

using K = Keyword;
using Kind = Predicate::Kind;

Lowering::Lowering(const JsonSchemaOptions& options, grammar::Workspace& workspace, Arena& scratch,
                   Diagnostics& diagnostics, Resources& resources, DynamicScopes& scopes,
                   SetNotes& sets)
    : context_(options, workspace, diagnostics, sets),
      loose_(workspace, diagnostics),
      validation_(context_),
      factory_(context_.factory),
      expressions_(workspace.expressions),
      arena_(workspace.arena),
      scratch_(scratch),
      resources_(resources),
      scopes_(scopes),
      subschemas_(scratch) {}

const Predicate* Lowering::run() {
  loose_.refuse_wrapper(*resources_.root().schema);
  const Predicate* root = queued(resources_.root(), DynamicScopes::kEmpty).predicate;
  // NOLINTNEXTLINE(modernize-loop-convert): reading adds to the queue
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    Keywords keywords(*queue_[i]->ref.schema);
    loose_.standardize(keywords);
    read(*queue_[i], keywords);
  }
  GUIDEWAY_DCHECK(context_.parts.empty());
  if (scopes_.track_new_names()) return nullptr;
  std::size_t next_rank = 0;
  for (Subschema* applier : appliers_) rank_applications(*applier, next_rank, context_.diagnostics);
  settle_deferred();
  declare_no_keys(*root);
  validation_.leave_out_excess_steps(*root);
  context_.approximations.apply_polarity();
  return root;
}

std::pair<Subschema*, bool> Lowering::find_or_add(SchemaRef ref, Scope scope) {
  spend(sizeof(Subschema) / sizeof(void*));
  scope = scopes_.enter(scope, ref.resource);
  bool is_new = false;
  Subschema* subschema = subschemas_.get({ref.schema, scope}, [&] {
    is_new = true;
    return scratch_.make<Subschema>(ref, scope);
  });
  return {subschema, is_new};
}

Subschema& Lowering::nested(const json::Value& schema, const Subschema& outer) {
  Nested level;
  Keywords keywords(schema);
  SchemaRef ref{&schema, resources_.enter(schema, keywords, outer.ref.resource)};
  auto [subschema, is_new] = find_or_add(ref, outer.scope);
  loose_.standardize(keywords);
  const json::Value* required = keywords[K::required];
  subschema->is_required = required != nullptr && required->boolean;
  if (is_new) read(*subschema, keywords);
  return *subschema;
}

Subschema& Lowering::queued(SchemaRef ref, Scope scope) {
  auto [subschema, is_new] = find_or_add(ref, scope);
  if (is_new) queue_.push_back(subschema);
  if (subschema->predicate == nullptr) {
    subschema->predicate = subschema->placeholder = factory_.make({.source = ref.schema});
  }
  return *subschema;
}

void Lowering::read(Subschema& subschema, Keywords& keywords) {
  const json::Value& schema = *subschema.ref.schema;
  std::size_t first_part = context_.parts.size();
  if (schema.kind == json::Kind::object) {
    spend(schema.size + (scopes_.are_tracking() ? keywords.reading_work() : 0));
  } else {
    const std::optional<bool> holds = loose_boolean_schema(schema);
    context_.diagnostics.require(holds.has_value(), schema, "a schema", "an object or a boolean");
    if (holds == false) context_.add(factory_.never());
  }
  drop_unknown(keywords, subschema.ref.resource->dialect);

  Reading reading{subschema, keywords};
  validation_.read_scalars(keywords);
  for (Keyword keyword : keywords.in_order()) read_keyword(reading, keyword, *keywords[keyword]);
  if (keywords.has(set_of(K::pattern_properties, K::additional_properties))) {
    read_other_members(reading);
  }
  if (keywords.has(set_of(K::prefix_items, K::items))) read_items(reading);
  validation_.read_sizes(keywords);
  if (keywords.has(set_of(K::nullable))) allow_null(first_part, schema);

  PredicateList parts = PredicateList(context_.parts).subspan(first_part);
  // The parts that the keywords have just added are the conjunction for this subschema.
  if (subschema.placeholder != nullptr) {
    subschema.placeholder->parts = arena_.copy(parts);
  } else if (const Predicate* shared = validation_.shared_conjunction(parts)) {
    subschema.predicate = shared;
  } else {
    subschema.predicate = factory_.all(parts, &schema);
  }
  context_.parts.resize(first_part);
}

// The choice is `written`, so that objects keep their declared keys.
void Lowering::allow_null(std::size_t first_part, const json::Value& schema) {
  const std::array options{factory_.all(PredicateList(context_.parts).subspan(first_part), &schema),
                           factory_.types(type_bit(json::Kind::null))};
  context_.parts.resize(first_part);
  if (options.front() == factory_.always()) return;
  context_.add(
      {.kind = Kind::any, .written = true, .parts = arena_.copy(options), .source = &schema});
}

// Drops the keywords that this dialect ignores. Each would be an assertion in another, so the
// author is told.
void Lowering::drop_unknown(Keywords& keywords, const Dialect& dialect) {
  KeywordSet in_force = dialect.in_force(keywords);
  KeywordSet dropped = ~(in_force | kIdentifiers);
  if (!keywords.has(dropped)) return;
  for (Keyword keyword : keywords.in_order()) {
    if ((set_of(keyword) & dropped) == 0) continue;
    if (keyword == K::required && keywords[keyword]->kind == json::Kind::boolean) continue;
    bool hidden = (set_of(keyword) & dialect.keywords) != 0;
    context_.diagnostics.note(
        *keywords[keyword],
        std::string(name_of(keyword)) + (hidden ? " is ignored beside $ref in this schema's draft"
                                                : " is not a keyword in this schema's dialect"));
  }
  keywords.keep_only(in_force);
}

// Reads a keyword that stands alone. The others are read in groups, by read().
void Lowering::read_keyword(const Reading& reading, Keyword keyword, const json::Value& value) {
  switch (keyword) {
    case K::ref:
    case K::dynamic_ref:
    case K::recursive_ref:
      return read_reference(reading, keyword, value);
    case K::all_of:
    case K::any_of:
    case K::one_of:
      return read_branches(reading, keyword, value);
    case K::type_as_schema:
      return read_conjunct(reading, value);
    case K::negation:
      return read_negation(reading, value);
    case K::condition:
      return read_condition(reading, value);
    case K::dependencies:
    case K::dependent_required:
    case K::dependent_schemas:
      return read_dependencies(reading, keyword, value);
    case K::enumeration:
    case K::constant:
      return validation_.read_values(keyword, value);
    case K::properties:
      return read_properties(reading, value);
    case K::required:
      return validation_.read_required(value);
    case K::contains:
      return read_contains(reading, value);
    case K::unique_items:
      return validation_.read_unique(value);
    case K::property_names:
    case K::unevaluated_properties:
    case K::unevaluated_items:
      return defer(reading, keyword, value);
    case K::extends:
    case K::disallow:
    case K::divisible_by:
      return context_.add(context_.unenforceable(
          value,
          "draft 3's " + std::string(name_of(keyword)) + " is not supported; use a later draft"));
    default:
      return;
  }
}

void Lowering::defer(const Reading& reading, Keyword keyword, const json::Value& value) {
  Subschema& subschema = reading.subschema;
  const Predicate* inner = nested(value, subschema).predicate;
  subschema.has_unevaluated_properties |= keyword == K::unevaluated_properties;
  subschema.has_unevaluated_items |= keyword == K::unevaluated_items;
  if (inner == factory_.always()) {
    if (keyword == K::unevaluated_properties) add_members(expressions_.anything(), inner, value);
    return;
  }
  Predicate* predicate = factory_.make({.source = &value});
  deferred_.push_back({keyword, &subschema, inner, predicate});
  context_.add(predicate);
}

void Lowering::settle_deferred() {
  if (deferred_.empty()) return;
  Unevaluated unevaluated(factory_, expressions_, context_.approximations);
  StringLanguages strings(expressions_, context_.approximations);
  for (const auto& [keyword, subschema, value, predicate] : deferred_) {
    // propertyNames becomes "no member has a key outside the language of its schema".
    if (keyword == K::property_names) {
      *predicate = {.kind = Kind::members, .value = factory_.never(), .source = predicate->source};
      predicate->language = expressions_.complement(strings.of(value, false));
      const regular::Expr* negated = expressions_.complement(strings.of(value, true));
      if (negated != predicate->language) context_.approximations.add(predicate, negated);
    } else {
      const Predicate* rest = keyword == K::unevaluated_items
                                  ? unevaluated.items(*subschema, value, predicate->source)
                                  : unevaluated.properties(*subschema, value, predicate->source);
      predicate->parts = arena_.copy(std::array{rest});
    }
  }
}

// For close_objects, empty `properties` say that the root has no keys, as a tool without arguments
// does. Deeper down they are how generators write a map.
void Lowering::declare_no_keys(const Predicate& root) {
  if (empty_properties_.empty()) return;
  FlatSet<const Predicate*> at_root;
  at_root.insert(&root);
  for (std::uint32_t i = 0; i < at_root.size(); ++i) {
    spend(at_root[i]->parts.size());
    for (const Predicate* part : at_root[i]->parts) at_root.insert(part);
  }
  for (Predicate* predicate : empty_properties_) {
    if (!at_root.find(predicate)) continue;
    predicate->kind = Kind::properties;
    predicate->written = true;
  }
}

// Applicators that apply other schemas to the same value.

void Lowering::apply(const Reading& reading, Subschema* target, const Predicate* condition,
                     const json::Value& source) {
  const Application*& first = reading.subschema.applications;
  if (first == nullptr) appliers_.push_back(&reading.subschema);
  first = scratch_.make<Application>(target, condition, &source, first);
}

void Lowering::read_reference(const Reading& reading, Keyword keyword, const json::Value& value) {
  context_.require(value.kind == json::Kind::string, keyword, value, "a string");
  const Subschema& from = reading.subschema;
  SchemaRef ref = resources_.resolve(value.text(), from.ref);
  if (!ref) {
    context_.add(
        context_.unenforceable(value, resources_.explain_failure(value.text(), from.ref.resource)));
    return apply(reading, nullptr, factory_.always(), value);
  }
  if (keyword == K::recursive_ref) {
    ref = scopes_.redirect(ref, "", from.scope);
  } else if (keyword == K::dynamic_ref && !fragment_of(value.text()).empty()) {
    ref = scopes_.redirect(ref, percent_decode(fragment_of(value.text())), from.scope);
  }
  Subschema& target = queued(ref, from.scope);
  context_.add(target.predicate);
  apply(reading, &target, factory_.always(), value);
}

void Lowering::read_conjunct(const Reading& reading, const json::Value& schema) {
  Subschema& conjunct = nested(schema, reading.subschema);
  apply(reading, &conjunct, factory_.always(), schema);
  context_.add(conjunct.predicate);
}

void Lowering::read_branches(const Reading& reading, Keyword keyword, const json::Value& value) {
  context_.require(value.kind == json::Kind::array, keyword, value, "an array of schemas");
  if (keyword == K::all_of || value.size == 1) {
    for (const json::Value& schema : value.items()) read_conjunct(reading, schema);
    return;
  }
  std::span<const Predicate*> parts = arena_.array<const Predicate*>(value.size);
  for (std::size_t i = 0; i < value.size; ++i) {
    Subschema& branch = nested(value.items()[i], reading.subschema);
    apply(reading, &branch, branch.predicate, value.items()[i]);
    parts[i] = branch.predicate;
  }
  Kind kind = keyword == K::any_of ? Kind::any : Kind::one;
  context_.add({.kind = kind, .written = true, .parts = parts, .source = &value});
}

void Lowering::read_negation(const Reading& reading, const json::Value& value) {
  Subschema& inner = nested(value, reading.subschema);
  apply(reading, &inner, factory_.never(), value);
  context_.add(factory_.negation(inner.predicate, &value));
}

// It is read as (if and then) or (not if and else). The two cases exclude each other, which keeps
// the formula small for a row of conditions on one tag.
void Lowering::read_condition(const Reading& reading, const json::Value& value) {
  Subschema& test = nested(value, reading.subschema);
  apply(reading, &test, test.predicate, value);
  if (!reading.keywords.has(set_of(K::then, K::otherwise))) return;
  auto read_case = [&](Keyword keyword, const Predicate* condition) {
    const json::Value* schema = reading.keywords[keyword];
    if (schema == nullptr) return condition;
    Subschema& branch = nested(*schema, reading.subschema);
    apply(reading, &branch, condition, *schema);
    return factory_.both(condition, branch.predicate, schema);
  };
  const Predicate* met = read_case(K::then, test.predicate);
  const Predicate* unmet = read_case(K::otherwise, factory_.negation(test.predicate, &value));
  context_.add(factory_.either(met, unmet, &value));
}

// For each key: either it is absent, which also holds for a value that is not an object, or it is
// present together with all that it asks for.
void Lowering::read_dependencies(const Reading& reading, Keyword keyword,
                                 const json::Value& value) {
  context_.require(value.kind == json::Kind::object, keyword, value, "an object");
  auto required = [&](std::span<const std::string_view> keys, const json::Value* source) {
    if (keys.empty()) return factory_.always();
    return static_cast<const Predicate*>(
        factory_.make({.kind = Kind::required, .names = keys, .source = source}));
  };
  for (const json::Member& member : value.members()) {
    const json::Value* source = &member.value;
    const Predicate* present = factory_.both(factory_.types(type_bit(json::Kind::object)),
                                             required({&member.key, 1}, source), source);
    bool lists_names = source->kind == json::Kind::array || source->kind == json::Kind::string;
    const Predicate* asked = nullptr;
    if (keyword == K::dependent_required || (keyword == K::dependencies && lists_names)) {
      asked = required(validation_.names(keyword, *source), source);
    } else {
      Subschema& dependent = nested(*source, reading.subschema);
      apply(reading, &dependent, present, *source);
      asked = dependent.predicate;
    }
    if (asked == factory_.always()) continue;
    const Predicate* absent =
        factory_.make({.kind = Kind::properties,
                       .properties = {arena_.make<Property>(member.key, factory_.never()), 1},
                       .source = source});
    context_.add(factory_.either(absent, factory_.both(present, asked, source), source));
  }
}

// Applicators that apply other schemas to members and items.

void Lowering::read_properties(const Reading& reading, const json::Value& value) {
  context_.require(value.kind == json::Kind::object, K::properties, value, "an object of schemas");
  if (value.size == 0) {
    if (!context_.options.close_objects) return;
    return context_.add(empty_properties_.emplace_back(factory_.make({.source = &value})));
  }
  std::span<Property> properties = arena_.array<Property>(value.size);
  std::vector<std::string_view> required;
  for (std::size_t i = 0; i < value.size; ++i) {
    const json::Member& member = value.members()[i];
    const Subschema& property = nested(member.value, reading.subschema);
    properties[i] = {member.key, property.predicate};
    if (property.is_required) required.push_back(member.key);
  }
  reading.subschema.properties = properties;
  context_.add(
      {.kind = Kind::properties, .written = true, .properties = properties, .source = &value});
  if (required.empty()) return;
  context_.add(
      {.kind = Kind::required, .written = true, .names = arena_.copy(required), .source = &value});
}

Predicate* Lowering::add_members(const regular::Expr* keys, const Predicate* value,
                                 const json::Value& source) {
  if (value == factory_.always() && !context_.options.close_objects) return nullptr;
  Predicate* predicate = factory_.make({.kind = Kind::members,
                                        .written = true,
                                        .language = keys,
                                        .value = value,
                                        .source = &source});
  context_.add(predicate);
  return predicate;
}

void Lowering::read_pattern_properties(const Reading& reading, const json::Value& value) {
  context_.require(value.kind == json::Kind::object, K::pattern_properties, value,
                   "an object of schemas");
  Subschema& subschema = reading.subschema;
  std::vector<const regular::Expr*> patterns;
  for (const auto& [text, schema] : value.members()) {
    const Predicate* inner = nested(schema, subschema).predicate;
    if (const regular::Expr* keys = validation_.pattern(text, schema)) {
      patterns.push_back(keys);
      add_members(keys, inner, schema);
      continue;
    }
    subschema.has_unenforced_pattern = true;
    if (const Predicate* predicate = add_members(expressions_.nothing(), inner, schema)) {
      context_.approximations.add(predicate, expressions_.anything());
    }
  }
  if (!patterns.empty()) subschema.key_patterns = expressions_.either(patterns);
}

void Lowering::read_other_members(const Reading& reading) {
  if (const json::Value* patterns = reading.keywords[K::pattern_properties]) {
    read_pattern_properties(reading, *patterns);
  }
  const json::Value* schema = reading.keywords[K::additional_properties];
  if (schema == nullptr) return;
  Subschema& subschema = reading.subschema;
  subschema.evaluates_all_keys = true;
  const regular::Expr* unmatched = subschema.key_patterns != nullptr
                                       ? expressions_.complement(subschema.key_patterns)
                                       : expressions_.anything();
  Predicate* predicate = add_members(unmatched, nested(*schema, subschema).predicate, *schema);
  if (predicate == nullptr) return;
  std::span<std::string_view> declared =
      arena_.array<std::string_view>(subschema.properties.size());
  for (std::size_t i = 0; i < declared.size(); ++i) declared[i] = subschema.properties[i].name;
  predicate->names = declared;
  // Any key might match a pattern that was left out, so no key is known to be additional.
  if (subschema.has_unenforced_pattern) {
    predicate->language = expressions_.nothing();
    context_.approximations.add(predicate, unmatched);
  }
}

// An array as `items` can only be the tuple of the drafts before 2020-12, so every draft reads it
// so.
void Lowering::read_items(const Reading& reading) {
  const json::Value* prefix = reading.keywords[K::prefix_items];
  const json::Value* rest = reading.keywords[K::items];
  if (prefix == nullptr && rest->kind == json::Kind::array) {
    prefix = rest;
    rest = reading.keywords[K::additional_items];
  }
  Subschema& subschema = reading.subschema;
  std::uint64_t index = 0;
  if (prefix != nullptr) {
    context_.require(prefix->kind == json::Kind::array, K::prefix_items, *prefix,
                     "an array of schemas");
    for (const json::Value& schema : prefix->items()) {
      context_.add(factory_.items(index, index, nested(schema, subschema).predicate, &schema));
      ++index;
    }
  }
  if (rest != nullptr)
    context_.add(factory_.items(index, kNoLimit, nested(*rest, subschema).predicate, rest));
  subschema.prefix_length = rest != nullptr ? kNoLimit : index;
}

void Lowering::read_contains(const Reading& reading, const json::Value& value) {
  Subschema& subschema = reading.subschema;
  Predicate predicate{.kind = Kind::contains,
                      .value = nested(value, subschema).predicate,
                      .min = validation_.count(reading.keywords, K::min_contains, 1),
                      .max = validation_.count(reading.keywords, K::max_contains, kNoLimit),
                      .source = &value};
  context_.sets.needs_items |= predicate.min > 1;
  if (subschema.ref.resource->dialect.contains_evaluates_items())
    subschema.contains = predicate.value;
  if (predicate.min > 0 || predicate.max != kNoLimit) context_.add(predicate);
}

}  // namespace guideway::schema::reader

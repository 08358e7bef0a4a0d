#include "frontend/schema/reader/lowering.h"

#include <utility>

#include "frontend/schema/reader/string_language.h"
#include "frontend/schema/reader/unevaluated.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema::reader {

using K = Keyword;
using Kind = Predicate::Kind;

Lowering::Lowering(const JsonSchemaOptions& options, grammar::Workspace& workspace, Arena& scratch,
                   Diagnostics& diagnostics, Resources& resources, DynamicScopes& scopes,
                   SetNotes& sets)
    : options_(options),
      expressions_(workspace.expressions),
      numbers_(workspace.numbers),
      arena_(workspace.arena),
      scratch_(scratch),
      diagnostics_(diagnostics),
      resources_(resources),
      scopes_(scopes),
      sets_(sets),
      terms_(workspace.arena),
      approximations_(terms_, workspace.expressions),
      subschemas_(scratch) {
  parts_.reserve(64);
}

const Predicate* Lowering::run() {
  const Predicate* root = queued(resources_.root(), DynamicScopes::kEmpty).term;
  // NOLINTNEXTLINE(modernize-loop-convert): reading adds to the queue
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    Keywords keywords(*queue_[i]->place.schema);
    read(*queue_[i], keywords);
  }
  if (scopes_.track_new_names()) return nullptr;
  std::size_t next_rank = 0;
  for (Subschema* applier : appliers_) rank_applications(*applier, next_rank, diagnostics_);
  settle_deferred();
  leave_out_excess_steps(*root);
  approximations_.orient();
  return root;
}

std::pair<Subschema*, bool> Lowering::find_or_add(Place place, Scope scope) {
  spend(sizeof(Subschema) / sizeof(void*));
  scope = scopes_.enter(scope, place.resource);
  std::size_t known = subschemas_.size();
  Subschema* subschema = subschemas_.intern(
      hash_of(place.schema, scope),
      [&](const Subschema& s) { return s.place.schema == place.schema && s.scope == scope; },
      [&] { return scratch_.make<Subschema>(place, scope); });
  return {subschema, subschemas_.size() > known};
}

Subschema& Lowering::nested(const json::Value& schema, const Subschema& outer) {
  Nested level;
  Keywords keywords(schema);
  Place place{&schema, resources_.enter(schema, keywords, outer.place.resource)};
  auto [subschema, is_new] = find_or_add(place, outer.scope);
  const json::Value* required = keywords[K::required];
  subschema->is_required = required != nullptr && required->boolean;
  if (is_new) read(*subschema, keywords);
  return *subschema;
}

Subschema& Lowering::queued(Place place, Scope scope) {
  auto [subschema, is_new] = find_or_add(place, scope);
  if (is_new) queue_.push_back(subschema);
  if (subschema->term == nullptr) {
    subschema->term = subschema->promised = terms_.make({.source = place.schema});
  }
  return *subschema;
}

void Lowering::read(Subschema& subschema, Keywords& keywords) {
  const json::Value& schema = *subschema.place.schema;
  std::size_t first_part = parts_.size();
  if (schema.kind == json::Kind::object) {
    spend(schema.size + (scopes_.are_tracking() ? keywords.reading_work() : 0));
  } else {
    diagnostics_.require(schema.kind == json::Kind::boolean, schema, "a schema",
                         "an object or a boolean");
    if (!schema.boolean) add(terms_.never());
  }
  drop_unknown(keywords, subschema.place.resource->dialect);

  Reading reading{subschema, keywords};
  bool integer = keywords[K::type] != nullptr && read_type(*keywords[K::type]);
  if (integer || keywords.has(range_of(K::minimum, K::multiple_of))) read_number(keywords, integer);
  if (keywords.has(range_of(K::min_length, K::format))) read_string(keywords);
  for (Keyword keyword : keywords.in_order()) {
    if (const json::Value* value = keywords[keyword]) read_keyword(reading, keyword, *value);
  }
  if (keywords.has(set_of(K::pattern_properties, K::additional_properties))) {
    read_other_members(reading);
  }
  if (keywords.has(set_of(K::prefix_items, K::items))) read_items(reading);
  read_counts(keywords, K::min_properties, K::max_properties, Kind::member_count);
  read_counts(keywords, K::min_items, K::max_items, Kind::item_count);

  TermList parts = TermList(parts_).subspan(first_part);
  if (subschema.promised != nullptr) {
    subschema.promised->parts = arena_.copy(parts);
  } else if (parts.size() == 2 && parts[1] == integers_ &&
             parts[0]->types == type_bit(json::Kind::number)) {
    if (bare_integer_ == nullptr) bare_integer_ = terms_.all(parts, nullptr);
    subschema.term = bare_integer_;
  } else {
    subschema.term = terms_.all(parts, &schema);
  }
  parts_.resize(first_part);
}

// What the draft ignores would be an assertion in another, so its author is told.
void Lowering::drop_unknown(Keywords& keywords, const Dialect& dialect) {
  KeywordSet in_force = dialect.in_force(keywords);
  KeywordSet dropped = ~(in_force | kIdentifiers);
  if (!keywords.has(dropped)) return;
  for (Keyword keyword : keywords.in_order()) {
    if ((set_of(keyword) & dropped) == 0) continue;
    if (keyword == K::required && keywords[keyword]->kind == json::Kind::boolean) continue;
    bool hidden = (set_of(keyword) & dialect.keywords) != 0;
    diagnostics_.note(
        *keywords[keyword],
        std::string(name_of(keyword)) + (hidden ? " is ignored beside $ref in this schema's draft"
                                                : " is not a keyword in this schema's dialect"));
  }
  keywords.keep_only(in_force);
}

// Those that it passes over are read together with others.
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
      return read_values(keyword, value);
    case K::properties:
      return read_properties(reading, value);
    case K::required:
      return read_required(value);
    case K::contains:
      return read_contains(reading, value);
    case K::unique_items:
      return read_unique(value);
    case K::property_names:
    case K::unevaluated_properties:
    case K::unevaluated_items:
      return defer(reading, keyword, value);
    case K::extends:
    case K::disallow:
    case K::divisible_by:
      return add(unenforceable(value, "draft 3's " + std::string(name_of(keyword)) +
                                          " is not supported; use a later draft"));
    default:
      return;
  }
}

void Lowering::add(const Predicate* part) {
  if (part != terms_.always()) parts_.push_back(part);
}

const Predicate* Lowering::unenforceable(const json::Value& where, std::string reason) {
  diagnostics_.refuse(where, std::move(reason));
  return approximations_.unknown();
}

void Lowering::defer(const Reading& reading, Keyword keyword, const json::Value& value) {
  Subschema& subschema = reading.subschema;
  const Predicate* inner = nested(value, subschema).term;
  subschema.has_unevaluated_properties |= keyword == K::unevaluated_properties;
  subschema.has_unevaluated_items |= keyword == K::unevaluated_items;
  if (inner == terms_.always()) {
    if (keyword == K::unevaluated_properties) add_members(expressions_.anything(), inner, value);
    return;
  }
  Predicate* term = terms_.make({.source = &value});
  deferred_.push_back({keyword, &subschema, inner, term});
  add(term);
}

void Lowering::settle_deferred() {
  if (deferred_.empty()) return;
  Unevaluated unevaluated(terms_, expressions_, approximations_);
  StringLanguages strings(expressions_, approximations_);
  for (const auto& [keyword, subschema, value, term] : deferred_) {
    if (keyword == K::property_names) {
      *term = {.kind = Kind::members, .value = terms_.never(), .source = term->source};
      term->language = expressions_.complement(strings.of(value, false));
      const regular::Expr* negated = expressions_.complement(strings.of(value, true));
      if (negated != term->language) approximations_.add(term, negated);
    } else {
      const Predicate* rest = keyword == K::unevaluated_items
                                  ? unevaluated.items(*subschema, value, term->source)
                                  : unevaluated.properties(*subschema, value, term->source);
      term->parts = arena_.copy(std::array{rest});
    }
  }
}

}  // namespace guideway::schema::reader

// The keywords about members and items.

#include <algorithm>

#include "frontend/schema/reader/lowering.h"
#include "support/work.h"

namespace guideway::schema::reader {

using K = Keyword;
using Kind = Predicate::Kind;

void Lowering::read_properties(const Reading& reading, const json::Value& value) {
  require(value.kind == json::Kind::object, K::properties, value, "an object of schemas");
  if (value.size == 0) return;
  std::span<Property> properties = arena_.array<Property>(value.size);
  std::vector<std::string_view> required;
  for (std::size_t i = 0; i < value.size; ++i) {
    const json::Member& member = value.members()[i];
    const Subschema& property = nested(member.value, reading.subschema);
    properties[i] = {member.key, property.term};
    if (property.is_required) required.push_back(member.key);
  }
  reading.subschema.properties = properties;
  add({.kind = Kind::properties, .written = true, .properties = properties, .source = &value});
  if (required.empty()) return;
  add({.kind = Kind::required, .written = true, .names = arena_.copy(required), .source = &value});
}

void Lowering::read_required(const json::Value& value) {
  if (value.kind == json::Kind::boolean) return;  // Draft 3's, which read_properties() enforces.
  std::span<const std::string_view> keys = names(K::required, value);
  if (!keys.empty())
    add({.kind = Kind::required, .written = true, .names = keys, .source = &value});
}

// A lone name stands for a list of one.
std::span<const std::string_view> Lowering::names(Keyword keyword, const json::Value& value) {
  std::span<const json::Value> items =
      value.kind == json::Kind::array ? value.items() : std::span(&value, 1);
  spend(items.size());
  std::span<std::string_view> keys = arena_.array<std::string_view>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].kind != json::Kind::string) {
      diagnostics_.fail(ErrorCode::syntax, items[i],
                        std::string(name_of(keyword)) + " must list names as strings");
    }
    keys[i] = items[i].text();
  }
  return keys;
}

// Null if the term would say nothing.
Predicate* Lowering::add_members(const regular::Expr* keys, const Predicate* value,
                                 const json::Value& source) {
  if (value == terms_.always() && !options_.close_objects) return nullptr;
  Predicate* term = terms_.make({.kind = Kind::members,
                                 .written = true,
                                 .language = keys,
                                 .value = value,
                                 .source = &source});
  add(term);
  return term;
}

void Lowering::read_pattern_properties(const Reading& reading, const json::Value& value) {
  require(value.kind == json::Kind::object, K::pattern_properties, value, "an object of schemas");
  Subschema& subschema = reading.subschema;
  std::vector<const regular::Expr*> patterns;
  for (const auto& [text, schema] : value.members()) {
    const Predicate* inner = nested(schema, subschema).term;
    if (const regular::Expr* keys = pattern(text, schema)) {
      patterns.push_back(keys);
      add_members(keys, inner, schema);
      continue;
    }
    subschema.has_unenforced_pattern = true;
    if (const Predicate* term = add_members(expressions_.nothing(), inner, schema)) {
      approximations_.add(term, expressions_.anything());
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
  Predicate* term = add_members(unmatched, nested(*schema, subschema).term, *schema);
  if (term == nullptr) return;
  std::span<std::string_view> declared =
      arena_.array<std::string_view>(subschema.properties.size());
  for (std::size_t i = 0; i < declared.size(); ++i) declared[i] = subschema.properties[i].name;
  term->names = declared;
  if (subschema.has_unenforced_pattern) {  // Any key at all might match it.
    term->language = expressions_.nothing();
    approximations_.add(term, unmatched);
  }
}

// An array as `items` can only be the tuple of the drafts before 2020-12, so it is read in all.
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
    require(prefix->kind == json::Kind::array, K::prefix_items, *prefix, "an array of schemas");
    for (const json::Value& schema : prefix->items()) {
      add(terms_.items(index, index, nested(schema, subschema).term, &schema));
      ++index;
    }
  }
  if (rest != nullptr) add(terms_.items(index, kNoLimit, nested(*rest, subschema).term, rest));
  subschema.prefix_length = rest != nullptr ? kNoLimit : index;
}

void Lowering::read_unique(const json::Value& value) {
  require(value.kind == json::Kind::boolean, K::unique_items, value, "a boolean");
  if (!value.boolean) return;
  sets_.has_sets = true;
  const std::uint64_t number = unique_count_++;
  if (std::ranges::count(sets_.uncountable, number) == 0) {
    return add({.kind = Kind::unique, .min = number, .source = &value});
  }
  add(unenforceable(value, "cannot tell whether there are enough distinct items for uniqueItems"));
}

void Lowering::read_contains(const Reading& reading, const json::Value& value) {
  Subschema& subschema = reading.subschema;
  Predicate term{.kind = Kind::contains,
                 .value = nested(value, subschema).term,
                 .min = count(reading.keywords, K::min_contains, 1),
                 .max = count(reading.keywords, K::max_contains, kNoLimit),
                 .source = &value};
  sets_.needs_items |= term.min > 1;
  if (subschema.place.resource->dialect.contains_evaluates_items()) subschema.contains = term.value;
  if (term.min > 0 || term.max != kNoLimit) add(term);
}

}  // namespace guideway::schema::reader

// The keywords that apply other schemas to the same value.

#include <utility>

#include "frontend/schema/reader/lowering.h"
#include "frontend/schema/reader/uri.h"

namespace guideway::schema::reader {

using K = Keyword;
using Kind = Predicate::Kind;

void Lowering::apply(const Reading& reading, Subschema* target, const Predicate* condition,
                     const json::Value& source) {
  const Application*& first = reading.subschema.applications;
  if (first == nullptr) appliers_.push_back(&reading.subschema);
  first = scratch_.make<Application>(target, condition, &source, first);
}

void Lowering::read_reference(const Reading& reading, Keyword keyword, const json::Value& value) {
  require(value.kind == json::Kind::string, keyword, value, "a string");
  const Subschema& from = reading.subschema;
  Place place = resources_.resolve(value.text(), from.place.resource);
  if (!place) {
    add(unenforceable(value, resources_.explain_failure(value.text(), from.place.resource)));
    return apply(reading, nullptr, terms_.always(), value);
  }
  if (keyword == K::recursive_ref) {
    place = scopes_.redirect(place, "", from.scope);
  } else if (keyword == K::dynamic_ref && !fragment_of(value.text()).empty()) {
    place = scopes_.redirect(place, percent_decode(fragment_of(value.text())), from.scope);
  }
  Subschema& target = queued(place, from.scope);
  add(target.term);
  apply(reading, &target, terms_.always(), value);
}

void Lowering::read_branches(const Reading& reading, Keyword keyword, const json::Value& value) {
  require(value.kind == json::Kind::array, keyword, value, "an array of schemas");
  bool is_choice = keyword != K::all_of && value.size != 1;
  std::span<const Predicate*> parts = arena_.array<const Predicate*>(is_choice ? value.size : 0);
  for (std::size_t i = 0; i < value.size; ++i) {
    Subschema& branch = nested(value.items()[i], reading.subschema);
    apply(reading, &branch, is_choice ? branch.term : terms_.always(), value.items()[i]);
    if (is_choice) {
      parts[i] = branch.term;
    } else {
      add(branch.term);
    }
  }
  if (!is_choice) return;
  Kind kind = keyword == K::any_of ? Kind::any : Kind::one;
  add({.kind = kind, .written = true, .parts = parts, .source = &value});
}

void Lowering::read_negation(const Reading& reading, const json::Value& value) {
  Subschema& inner = nested(value, reading.subschema);
  apply(reading, &inner, terms_.never(), value);
  add(terms_.negation(inner.term, &value));
}

// The two cases exclude each other, so that a row of conditions on one tag stays small.
void Lowering::read_condition(const Reading& reading, const json::Value& value) {
  Subschema& test = nested(value, reading.subschema);
  apply(reading, &test, test.term, value);
  if (!reading.keywords.has(set_of(K::then, K::otherwise))) return;
  auto read_case = [&](Keyword keyword, const Predicate* condition) {
    const json::Value* schema = reading.keywords[keyword];
    if (schema == nullptr) return condition;
    Subschema& branch = nested(*schema, reading.subschema);
    apply(reading, &branch, condition, *schema);
    return terms_.both(condition, branch.term, schema);
  };
  const Predicate* met = read_case(K::then, test.term);
  const Predicate* unmet = read_case(K::otherwise, terms_.negation(test.term, &value));
  add(terms_.either(met, unmet, &value));
}

// Either the key is absent, which also holds for what is no object, or it is there with all that
// it asks for.
void Lowering::read_dependencies(const Reading& reading, Keyword keyword,
                                 const json::Value& value) {
  require(value.kind == json::Kind::object, keyword, value, "an object");
  auto required = [&](std::span<const std::string_view> keys, const json::Value* source) {
    if (keys.empty()) return terms_.always();
    return static_cast<const Predicate*>(
        terms_.make({.kind = Kind::required, .names = keys, .source = source}));
  };
  for (const json::Member& member : value.members()) {
    const json::Value* source = &member.value;
    const Predicate* present = terms_.both(terms_.types(type_bit(json::Kind::object)),
                                           required({&member.key, 1}, source), source);
    bool lists_names = source->kind == json::Kind::array || source->kind == json::Kind::string;
    const Predicate* asked = nullptr;
    if (keyword == K::dependent_required || (keyword == K::dependencies && lists_names)) {
      asked = required(names(keyword, *source), source);
    } else {
      Subschema& dependent = nested(*source, reading.subschema);
      apply(reading, &dependent, present, *source);
      asked = dependent.term;
    }
    if (asked == terms_.always()) continue;
    const Predicate* absent =
        terms_.make({.kind = Kind::properties,
                     .properties = {arena_.make<Property>(member.key, terms_.never()), 1},
                     .source = source});
    add(terms_.either(absent, terms_.both(present, asked, source), source));
  }
}

}  // namespace guideway::schema::reader

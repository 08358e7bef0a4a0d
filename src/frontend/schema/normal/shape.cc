#include "frontend/schema/normal/shape.h"

#include <algorithm>

#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

Sorts sort_of(const json::Value& value) {
  return value.kind == json::Kind::boolean && value.boolean ? kTrueSort : type_bit(value.kind);
}

// Whether the predicate lists keys, of the value itself or of one inside it. Predicates can be
// recursive, so past some depth it is taken to.
bool may_declare_keys(const Predicate& predicate, int depth = 0) {
  constexpr int kDeepest = 6;
  spend();
  if (predicate.kind == Predicate::Kind::properties) return predicate.written;
  if (predicate.kind == Predicate::Kind::negation) return false;
  const auto is_object = [](const json::Value& value) { return value.kind == json::Kind::object; };
  const auto declares = [&](const Predicate* part) { return may_declare_keys(*part, depth + 1); };
  return depth > kDeepest || std::ranges::any_of(predicate.values, is_object) ||
         std::ranges::any_of(predicate.parts, declares) ||
         (predicate.value != nullptr && declares(predicate.value));
}

// The type of which a predicate without parts speaks.
json::Kind subject_of(Predicate::Kind kind) {
  switch (kind) {
    case Predicate::Kind::string:
      return json::Kind::string;
    case Predicate::Kind::number:
      return json::Kind::number;
    case Predicate::Kind::properties:
    case Predicate::Kind::required:
    case Predicate::Kind::members:
    case Predicate::Kind::member_count:
      return json::Kind::object;
    default:
      return json::Kind::array;
  }
}

// The sorts in which at least one, and at least two, of some masks have a bit.
struct Overlap {
  Sorts once = 0;
  Sorts twice = 0;

  void add(Sorts sorts) {
    twice |= once & sorts;
    once |= sorts;
  }
};

Sorts other_than(Sorts sorts) { return kAllSorts & ~sorts; }

}  // namespace

std::vector<Assertion> Shape::assertions() const {
  std::vector<Assertion> assertions;
  for (const Shape* shape = this; shape->before != nullptr; shape = shape->before) {
    assertions.push_back(shape->last);
  }
  std::ranges::reverse(assertions);
  return assertions;
}

Shapes::Shapes(Arena& arena, regular::Store& expressions)
    : arena_(arena),
      expressions_(expressions),
      refined_(arena),
      nothing_{.sorts = 0, .verdict = Shape::Verdict::empty},
      false_{.kind = Predicate::Kind::any} {}

Shape* Shapes::refine(Shape* shape, Assertion assertion) {
  PredicateFacts& known = facts(assertion.predicate);
  const Sorts sorts = shape->sorts & known.sorts[assertion.holds ? 1 : 0];
  if (sorts == 0) return nothing();
  if ((shape->sorts & known.sorts[assertion.holds ? 0 : 1]) == 0) return shape;
  const auto make = [&] {
    known.is_asserted = true;
    return arena_.make<Shape>(shape, assertion, sorts);
  };
  if (shape == anything() && assertion.holds && !assertion.silent) {
    if (known.shape == nullptr) known.shape = make();
    return known.shape;
  }
  spend();
  const std::uint64_t hash = hash_of(shape, assertion.predicate, assertion.holds);
  const auto matches = [&](const Shape& other) {
    return other.before == shape && other.last == assertion;
  };
  if (Shape* refined = refined_.find(hash, matches)) return refined;
  for (const Shape* old = shape; known.is_asserted && old->before != nullptr; old = old->before) {
    spend();
    if (old->last.predicate == assertion.predicate)
      return old->last.holds == assertion.holds ? shape : nothing();
  }
  spend(2);
  return refined_.insert(hash, make());
}

Shape* Shapes::of_types(Shape* shape, Types types) {
  if ((shape->sorts & ~sorts_of(types)) == 0) return shape;
  return refine(shape, {add({.kind = Predicate::Kind::types, .types = types})});
}

Shape* Shapes::equal_to(Shape* shape, const json::Value& value) {
  return refine(shape, {add({.kind = Predicate::Kind::values, .values = {&value, 1}})});
}

PredicateFacts& Shapes::derive_facts(const Predicate* predicate) {
  PredicateFacts facts{.bit = std::uint64_t{1} << derived_++ % 64};
  auto& [fails, holds] = facts.sorts;
  switch (predicate->kind) {
    case Predicate::Kind::all:
    case Predicate::Kind::any:
    case Predicate::Kind::one:
    case Predicate::Kind::negation:
      derive_from_parts(*predicate, facts);
      break;
    case Predicate::Kind::types:
      holds = sorts_of(predicate->types);
      fails = other_than(holds);
      break;
    case Predicate::Kind::values:
      for (const json::Value& value : predicate->values) holds |= sort_of(value);
      fails = other_than(holds & kConstantSorts);
      facts.declares_keys = (holds & type_bit(json::Kind::object)) != 0;
      break;
    default:
      holds = kAllSorts;
      fails = type_bit(subject_of(predicate->kind));
      facts.declares_keys =
          subject_of(predicate->kind) == json::Kind::object && may_declare_keys(*predicate);
  }
  predicate->facts = arena_.make<PredicateFacts>(facts);
  return *predicate->facts;
}

void Shapes::derive_from_parts(const Predicate& predicate, PredicateFacts& result) {
  const Nested nested;
  Overlap possible;
  Overlap certain;
  Sorts all_possible = kAllSorts;
  Sorts any_fails = 0;
  for (const Predicate* part : predicate.parts) {
    const PredicateFacts& known = facts(part);
    possible.add(known.sorts[1]);
    certain.add(other_than(known.sorts[0]));
    all_possible &= known.sorts[1];
    any_fails |= known.sorts[0];
    result.declares_keys |= known.declares_keys && predicate.kind != Predicate::Kind::negation;
  }
  if (predicate.kind == Predicate::Kind::all) {
    result.sorts = {any_fails, all_possible};
  } else if (predicate.kind == Predicate::Kind::any) {
    result.sorts = {other_than(certain.once), possible.once};
  } else if (predicate.kind == Predicate::Kind::one) {
    result.sorts = {other_than(certain.once & other_than(possible.twice)),
                    static_cast<Sorts>(possible.once & other_than(certain.twice))};
  } else {
    result.sorts = {possible.once, any_fails};
  }
}

const Predicate* Shapes::without_values(const Predicate* predicate, json::Kind kind) {
  if (predicate->kind != Predicate::Kind::values) return predicate;
  const Predicate*& result = facts(predicate).spelled_out[kind == json::Kind::object ? 1 : 0];
  if (result == nullptr) {
    std::vector<const Predicate*> options;
    for (const json::Value& value : predicate->values) {
      if (value.kind == kind) options.push_back(equal_to(value));
    }
    result = add({.kind = Predicate::Kind::any, .written = true, .parts = arena_.copy(options)});
  }
  return result;
}

const Predicate* Shapes::equal_to(const json::Value& container) {
  const auto constant = [&](const json::Value& value) {
    spend();
    return add({.kind = Predicate::Kind::values, .values = {&value, 1}, .source = &value});
  };
  const std::size_t size = container.size;
  std::vector<const Predicate*> parts;
  if (container.kind == json::Kind::array) {
    parts.push_back(add({.kind = Predicate::Kind::item_count, .min = size, .max = size}));
    for (std::size_t i = 0; i < size; ++i) {
      const Predicate* item = constant(container.items()[i]);
      parts.push_back(add({.kind = Predicate::Kind::items, .value = item, .min = i, .max = i}));
    }
    return add({.parts = arena_.copy(parts)});
  }
  const std::span<Property> properties = arena_.array<Property>(size);
  const std::span<std::string_view> names = arena_.array<std::string_view>(size);
  for (std::size_t i = 0; i < size; ++i) {
    names[i] = container.members()[i].key;
    properties[i] = {names[i], constant(container.members()[i].value)};
  }
  parts = {add({.kind = Predicate::Kind::properties, .written = true, .properties = properties}),
           add({.kind = Predicate::Kind::required, .written = true, .names = names}),
           add({.kind = Predicate::Kind::members,
                .written = true,
                .names = names,
                .language = expressions_.anything(),
                .value = false_predicate()})};
  return add({.parts = arena_.copy(parts)});
}

}  // namespace guideway::schema

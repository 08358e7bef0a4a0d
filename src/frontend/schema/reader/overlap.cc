#include "frontend/schema/reader/overlap.h"

#include <algorithm>
#include <unordered_set>

#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Kind = Predicate::Kind;

constexpr Types kObjectBit = type_bit(json::Kind::object);
constexpr int kDeepestConjunction = 8;

bool is_short_integer(std::string_view number) {
  return number.size() < 16 && number.find_first_not_of("0123456789") == std::string_view::npos;
}

bool has_one_spelling(const json::Value& value) {
  return value.kind == json::Kind::string ||
         (value.kind == json::Kind::number && is_short_integer(value.text()));
}

bool may_be_equal(const json::Value& a, const json::Value& b) {
  if (a.kind != b.kind) return false;
  return has_one_spelling(a) && has_one_spelling(b) ? a.text() == b.text() : a.boolean == b.boolean;
}

bool may_share_a_value(const Predicate& a, const Predicate& b) {
  spend(a.values.size() * b.values.size() / 8);
  return std::find_first_of(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(),
                            may_be_equal) != a.values.end();
}

}  // namespace

bool Overlaps::possible(const Predicate* a, const Predicate* b, Types types, int depth) {
  spend();
  const Outline& first = outline_of(a);
  const Outline& second = outline_of(b);
  types &= first.types & second.types;
  if (types == 0) return false;
  if (first.values != nullptr && second.values != nullptr) {
    return may_share_a_value(*first.values, *second.values);
  }
  if (types != kObjectBit || depth == 0) return true;
  return !members_clash(first, second, depth) && !members_clash(second, first, depth);
}

Types Overlaps::shared_types(std::span<const Predicate* const> predicates) {
  Types seen = 0;
  Types shared = 0;
  std::vector<const Predicate*> objects;
  for (const Predicate* predicate : predicates) {
    Types types = outline_of(predicate).types;
    shared |= seen & types;
    seen |= types;
    if ((types & kObjectBit) != 0) objects.push_back(predicate);
  }
  if ((shared & kObjectBit) == 0) return shared;
  for (std::string_view name : outline_of(objects.front()).required) {
    if (are_tagged_by(objects, name)) return shared & ~kObjectBit;
  }
  return shared;
}

// Whether all require the member, and list values for it that no other lists.
bool Overlaps::are_tagged_by(std::span<const Predicate* const> predicates, std::string_view name) {
  std::unordered_set<std::string_view> tags;
  for (const Predicate* predicate : predicates) {
    const Outline& outline = outline_of(predicate);
    spend(1 + outline.required.size() / 8);
    const Predicate* tag =
        std::ranges::count(outline.required, name) != 0 ? member(outline, name) : nullptr;
    const Predicate* listed = tag != nullptr ? outline_of(tag).values : nullptr;
    if (listed == nullptr) return false;
    for (const json::Value& value : listed->values) {
      if (!has_one_spelling(value)) return false;
      spend(2 + value.size / 64);
      if (!tags.insert(value.text()).second) return false;
    }
  }
  return true;
}

// Whether a member that `a` requires can have no value that suits both.
bool Overlaps::members_clash(const Outline& a, const Outline& b, int depth) {
  return std::any_of(a.required.begin(), a.required.end(), [&](std::string_view name) {
    const Predicate* theirs = member(b, name);
    if (theirs == nullptr) return false;
    const Predicate* ours = member(a, name);
    return !possible(ours != nullptr ? ours : theirs, theirs, kAllTypes, depth - 1);
  });
}

// A predicate that the member must satisfy, if any is known. Later ones tend to be narrower.
const Predicate* Overlaps::member(const Outline& outline, std::string_view name) const {
  const Predicate* found = nullptr;
  for (const Predicate* predicate : outline.properties) {
    spend(1 + predicate->properties.size() / 8);
    for (const Property& property : predicate->properties) {
      if (property.name == name) found = property.value;
    }
  }
  if (found != nullptr || outline.closed == nullptr) return found;
  std::span<const std::string_view> allowed = outline.closed->names;
  return std::find(allowed.begin(), allowed.end(), name) == allowed.end() ? never_ : nullptr;
}

const Overlaps::Outline& Overlaps::outline_of(const Predicate* predicate) {
  auto [entry, is_new] = outlines_.try_emplace(predicate);
  if (is_new) add(predicate, entry->second, kDeepestConjunction);
  return entry->second;
}

void Overlaps::add(const Predicate* predicate, Outline& outline, int depth) const {
  spend(1 + predicate->names.size() + predicate->values.size());
  if (predicate == never_) outline.types = 0;
  if (predicate->kind == Kind::types) outline.types &= predicate->types;
  if (predicate->kind == Kind::properties) outline.properties.push_back(predicate);
  if (predicate->kind == Kind::required) {
    outline.required.insert(outline.required.end(), predicate->names.begin(),
                            predicate->names.end());
  }
  if (predicate->kind == Kind::values) {
    Types listed = 0;
    for (const json::Value& value : predicate->values) listed |= type_bit(value.kind);
    outline.types &= listed;
    outline.values = predicate;
  }
  // Only propertyNames makes an unwritten one, and its language may be an approximation.
  if (predicate->kind == Kind::members && predicate->written && predicate->value == never_ &&
      predicate->language == any_key_) {
    outline.closed = predicate;
  }
  if (predicate->kind == Kind::all && depth > 0) {
    for (const Predicate* part : predicate->parts) add(part, outline, depth - 1);
  }
}

}  // namespace guideway::schema::reader

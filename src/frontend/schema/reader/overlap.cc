#include "frontend/schema/reader/overlap.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Kind = Term::Kind;

constexpr Types kObjectBit = type_bit(json::Kind::object);
constexpr int kDeepestConjunction = 8;

bool is_short_integer(std::string_view number) {
  return number.size() < 16 && number.find_first_not_of("0123456789") == std::string_view::npos;
}

bool may_be_equal(const json::Value& a, const json::Value& b) {
  if (a.kind != b.kind) return false;
  bool has_one_spelling =
      a.kind == json::Kind::string ||
      (a.kind == json::Kind::number && is_short_integer(a.text()) && is_short_integer(b.text()));
  return has_one_spelling ? a.text() == b.text() : a.boolean == b.boolean;
}

bool may_share_a_value(const Term& a, const Term& b) {
  spend(a.values.size() * b.values.size() / 8);
  return std::find_first_of(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(),
                            may_be_equal) != a.values.end();
}

}  // namespace

bool Overlaps::possible(const Term* a, const Term* b, Types types, int depth) {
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

// Whether a member that `a` requires can have no value that suits both.
bool Overlaps::members_clash(const Outline& a, const Outline& b, int depth) {
  return std::any_of(a.required.begin(), a.required.end(), [&](std::string_view name) {
    const Term* theirs = member(b, name);
    if (theirs == nullptr) return false;
    const Term* ours = member(a, name);
    return !possible(ours != nullptr ? ours : theirs, theirs, kAllTypes, depth - 1);
  });
}

// A term that the member must satisfy, if any is known. Later ones tend to be narrower.
const Term* Overlaps::member(const Outline& outline, std::string_view name) const {
  const Term* found = nullptr;
  for (const Term* term : outline.properties) {
    spend(1 + term->properties.size() / 8);
    for (const Property& property : term->properties) {
      if (property.name == name) found = property.value;
    }
  }
  if (found != nullptr || outline.closed == nullptr) return found;
  std::span<const std::string_view> allowed = outline.closed->names;
  return std::find(allowed.begin(), allowed.end(), name) == allowed.end() ? never_ : nullptr;
}

const Overlaps::Outline& Overlaps::outline_of(const Term* term) {
  auto [entry, is_new] = outlines_.try_emplace(term);
  if (is_new) add(term, entry->second, kDeepestConjunction);
  return entry->second;
}

void Overlaps::add(const Term* term, Outline& outline, int depth) const {
  spend(1 + term->names.size() + term->values.size());
  if (term == never_) outline.types = 0;
  if (term->kind == Kind::types) outline.types &= term->types;
  if (term->kind == Kind::properties) outline.properties.push_back(term);
  if (term->kind == Kind::required) {
    outline.required.insert(outline.required.end(), term->names.begin(), term->names.end());
  }
  if (term->kind == Kind::values) {
    Types listed = 0;
    for (const json::Value& value : term->values) listed |= type_bit(value.kind);
    outline.types &= listed;
    outline.values = term;
  }
  // Only propertyNames makes an unwritten one, and its language may be an approximation.
  if (term->kind == Kind::members && term->written && term->value == never_ &&
      term->language == any_key_) {
    outline.closed = term;
  }
  if (term->kind == Kind::all && depth > 0) {
    for (const Term* part : term->parts) add(part, outline, depth - 1);
  }
}

}  // namespace guideway::schema::reader

#include "frontend/schema/reader/keywords.h"

#include <algorithm>

namespace guideway::schema::reader {
namespace {

// clang-format off
constexpr std::array<std::string_view, kKeywordCount> kNames = {
    "$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor",
    "$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "not", "if", "then", "else",
    "dependencies", "dependentRequired", "dependentSchemas",
    "type", "type", "enum", "const",
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "pattern", "format",
    "properties", "patternProperties", "additionalProperties", "propertyNames", "required",
    "minProperties", "maxProperties", "unevaluatedProperties",
    "prefixItems", "items", "additionalItems", "contains", "minContains", "maxContains",
    "minItems", "maxItems", "uniqueItems", "unevaluatedItems",
    "nullable",
    "extends", "disallow", "divisibleBy"};
// clang-format on
static_assert(kNames.back() == "divisibleBy");

constexpr std::uint8_t kFree = 0xFF;

// Where the probing starts for a name of two bytes or more.
constexpr std::uint8_t first_slot(std::string_view name) {
  return static_cast<std::uint8_t>(name.size() * 37 +
                                   static_cast<std::size_t>(name[0] * 11 + name[1] * 3));
}

// A hash table of the names with linear probing, built at compile time. Of two equal names, it
// finds the first.
constexpr std::array<std::uint8_t, 256> kSlots = [] {
  std::array<std::uint8_t, 256> slots{};
  slots.fill(kFree);
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    std::uint8_t slot = first_slot(kNames[i]);
    while (slots[slot] != kFree) ++slot;
    slots[slot] = static_cast<std::uint8_t>(i);
  }
  return slots;
}();

}  // namespace

std::optional<Keyword> find_keyword(std::string_view name) {
  if (name.size() < 2) return std::nullopt;
  for (std::uint8_t slot = first_slot(name); kSlots[slot] != kFree; ++slot) {
    if (kNames[kSlots[slot]] == name) return static_cast<Keyword>(kSlots[slot]);
  }
  return std::nullopt;
}

std::string_view name_of(Keyword keyword) { return kNames[static_cast<std::size_t>(keyword)]; }

Keywords::Keywords(const json::Value& schema) {
  for (const json::Member& member : schema.members()) {
    if (std::optional<Keyword> keyword = find_keyword(member.key)) set(*keyword, member.value);
  }
}

void Keywords::keep_only(KeywordSet kept) {
  present_ &= kept;
  const auto is_dropped = [&](Keyword keyword) { return !has(set_of(keyword)); };
  const Keyword* end = std::remove_if(order_.data(), order_.data() + count_, is_dropped);
  count_ = static_cast<std::size_t>(end - order_.data());
}

std::size_t Keywords::reading_work() const {
  std::size_t bytes = 0;
  for (Keyword keyword : in_order()) {
    const json::Value& value = *(*this)[keyword];
    bytes += value.size;
    if (value.kind != json::Kind::object) continue;
    for (const json::Member& member : value.members()) bytes += 4 + member.key.size();
  }
  return bytes / 16;
}

}  // namespace guideway::schema::reader

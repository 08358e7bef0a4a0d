#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "json/value.h"

namespace guideway::schema::reader {

// The keywords that identify a schema or assert something, in any draft. Their order matters: it is
// that of kNames in keywords.cc, and range_of() follows it. reader.h says how to add one.
enum class Keyword : std::uint8_t {
  schema,
  id,
  draft4_id,
  anchor,
  dynamic_anchor,
  recursive_anchor,

  ref,
  dynamic_ref,
  recursive_ref,
  all_of,
  any_of,
  one_of,
  negation,
  condition,
  then,
  otherwise,
  dependencies,
  dependent_required,
  dependent_schemas,

  type,
  type_as_schema,  // No schema has it: it is what LooseSpellings makes of a loose `type`.
  enumeration,
  constant,

  minimum,
  maximum,
  exclusive_minimum,
  exclusive_maximum,
  multiple_of,

  min_length,
  max_length,
  pattern,
  format,

  properties,
  pattern_properties,
  additional_properties,
  property_names,
  required,
  min_properties,
  max_properties,
  unevaluated_properties,

  prefix_items,
  items,
  additional_items,
  contains,
  min_contains,
  max_contains,
  min_items,
  max_items,
  unique_items,
  unevaluated_items,

  nullable,

  extends,
  disallow,
  divisible_by,
};
inline constexpr std::size_t kKeywordCount = static_cast<std::size_t>(Keyword::divisible_by) + 1;

// One bit for each Keyword.
using KeywordSet = std::uint64_t;
static_assert(kKeywordCount <= 64);

template <typename... Each>
constexpr KeywordSet set_of(Each... keywords) {
  return ((KeywordSet{1} << static_cast<int>(keywords)) | ...);
}

// From `first` to `last`, in the order of the enumeration.
constexpr KeywordSet range_of(Keyword first, Keyword last) {
  return (set_of(last) << 1) - set_of(first);
}

inline constexpr KeywordSet kIdentifiers = range_of(Keyword::schema, Keyword::recursive_anchor);

std::optional<Keyword> find_keyword(std::string_view name);
std::string_view name_of(Keyword keyword);

// The keywords of one schema, found in one pass over its members.
class Keywords {
 public:
  explicit Keywords(const json::Value& schema);

  // Null if the keyword is absent.
  const json::Value* operator[](Keyword keyword) const {
    return has(set_of(keyword)) ? values_[static_cast<std::size_t>(keyword)] : nullptr;
  }
  bool has(KeywordSet some) const { return (present_ & some) != 0; }

  // In source order.
  std::span<const Keyword> in_order() const { return {order_.data(), count_}; }

  // The work of reading their strings, numbers and keys, for a schema that may be read many times.
  std::size_t reading_work() const;

  // A keyword that was absent comes last.
  void set(Keyword keyword, const json::Value& value) {
    if (!has(set_of(keyword))) order_[count_++] = keyword;
    present_ |= set_of(keyword);
    values_[static_cast<std::size_t>(keyword)] = &value;
  }
  void keep_only(KeywordSet kept);

 private:
  KeywordSet present_ = 0;
  std::size_t count_ = 0;
  std::array<const json::Value*, kKeywordCount> values_;  // Set only where present_ says so.
  std::array<Keyword, kKeywordCount> order_;
};

}  // namespace guideway::schema::reader

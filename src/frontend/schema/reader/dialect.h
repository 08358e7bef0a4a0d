#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "frontend/schema/reader/keywords.h"

namespace guideway::schema::reader {

// `unstated` is 2020-12 together with the older spellings that it leaves no doubt about, and
// OpenAPI's `nullable`.
enum class Draft : std::uint8_t { v3, v4, v6, v7, v2019, v2020, unstated };

// What the keywords of one schema resource mean.
struct Dialect {
  explicit Dialect(Draft base);

  Keyword id_keyword() const { return draft <= Draft::v4 ? Keyword::draft4_id : Keyword::id; }
  bool ref_hides_siblings() const { return draft <= Draft::v7; }
  bool contains_evaluates_items() const { return draft >= Draft::v2020; }

  // Those that count in a schema that has these keywords.
  KeywordSet in_force(const Keywords& present) const {
    return ref_hides_siblings() && present.has(set_of(Keyword::ref)) ? set_of(Keyword::ref)
                                                                     : keywords;
  }

  Draft draft;
  KeywordSet keywords;
};

// The draft whose standard metaschema has this URI.
std::optional<Draft> find_draft(std::string_view uri);

// Whether the URI is under json-schema.org, where the standard metaschemas are.
bool is_standard_uri(std::string_view uri);

// The keywords that a standard vocabulary brings.
std::optional<KeywordSet> find_vocabulary(std::string_view uri);

// The keywords that need no vocabulary.
inline constexpr KeywordSet kCoreKeywords = range_of(Keyword::schema, Keyword::recursive_ref);

}  // namespace guideway::schema::reader

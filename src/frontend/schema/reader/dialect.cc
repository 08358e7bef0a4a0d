#include "frontend/schema/reader/dialect.h"

#include <utility>

namespace guideway::schema::reader {
namespace {

using K = Keyword;

constexpr KeywordSet kOnlyDraft3 = range_of(K::extends, K::divisible_by);
constexpr KeywordSet kNewIn6 = set_of(K::id, K::constant, K::contains, K::property_names);
constexpr KeywordSet kNewIn7 = range_of(K::condition, K::otherwise);
constexpr KeywordSet kUnevaluated = set_of(K::unevaluated_items, K::unevaluated_properties);
constexpr KeywordSet kNewIn2019 =
    kUnevaluated | set_of(K::anchor, K::dependent_required, K::dependent_schemas, K::min_contains,
                          K::max_contains);
constexpr KeywordSet kOnly2019 = set_of(K::recursive_anchor, K::recursive_ref);
constexpr KeywordSet kNewIn2020 = set_of(K::dynamic_anchor, K::dynamic_ref, K::prefix_items);
constexpr KeywordSet kUnstated = range_of(K::schema, K::unevaluated_items);

constexpr KeywordSet kValidation =
    range_of(K::type, K::pattern) | range_of(K::required, K::max_properties) |
    range_of(K::min_contains, K::unique_items) | set_of(K::dependent_required);
constexpr KeywordSet kApplicators =
    kUnstated & ~(kCoreKeywords | kValidation | kUnevaluated | set_of(K::format));

KeywordSet keywords_of(Draft draft) {
  if (draft == Draft::unstated) return kUnstated | set_of(K::nullable);
  KeywordSet known = kUnstated & ~kOnly2019;
  if (draft == Draft::v2019) known |= kOnly2019;
  if (draft == Draft::v3) known |= kOnlyDraft3;
  if (draft < Draft::v2020) known &= ~kNewIn2020;
  if (draft < Draft::v2019) known &= ~kNewIn2019;
  if (draft < Draft::v7) known &= ~kNewIn7;
  return known & ~(draft < Draft::v6 ? kNewIn6 : set_of(K::draft4_id));
}

// What follows json-schema.org in the URI.
std::optional<std::string_view> standard_path(std::string_view uri) {
  for (std::string_view site : {"http://json-schema.org/", "https://json-schema.org/"}) {
    if (uri.starts_with(site)) return uri.substr(site.size());
  }
  return std::nullopt;
}

}  // namespace

Dialect::Dialect(Draft base) : draft(base), keywords(keywords_of(base)) {}

std::optional<Draft> find_draft(std::string_view uri) {
  static constexpr std::pair<std::string_view, Draft> kFolders[] = {
      {"draft-04/", Draft::v4},         {"draft-07/", Draft::v7}, {"draft/2020-12/", Draft::v2020},
      {"draft/2019-09/", Draft::v2019}, {"draft-06/", Draft::v6}, {"draft-03/", Draft::v3}};
  std::string_view path = standard_path(uri).value_or("");
  for (const auto& [folder, draft] : kFolders) {
    if (path.starts_with(folder)) return draft;
  }
  return std::nullopt;
}

bool is_standard_uri(std::string_view uri) { return standard_path(uri).has_value(); }

std::optional<KeywordSet> find_vocabulary(std::string_view uri) {
  std::optional<Draft> draft = find_draft(uri);
  if (!draft) return std::nullopt;
  std::string_view name = uri.substr(uri.rfind('/') + 1);
  if (name == "validation") return kValidation;
  if (name == "applicator") return kApplicators | (draft == Draft::v2019 ? kUnevaluated : 0);
  if (name == "unevaluated") return kUnevaluated;
  if (name.starts_with("format")) return set_of(K::format);
  if (name == "core" || name == "meta-data" || name == "content") return KeywordSet{0};
  return std::nullopt;
}

}  // namespace guideway::schema::reader

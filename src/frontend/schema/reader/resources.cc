#include "frontend/schema/reader/resources.h"

#include "frontend/schema/reader/uri.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

// Empty unless the value is a string.
std::string_view text_of(const json::Value* value) {
  return value != nullptr && value->kind == json::Kind::string ? value->text() : std::string_view();
}

// What the scan for names finds in a member of a schema.
enum class Holds { data, schemas, named_schemas, unknown };

Holds what_is_in(std::string_view key) {
  using K = Keyword;
  if (key == "definitions" || key == "$defs") return Holds::named_schemas;
  if (key == "default" || key == "examples") return Holds::data;
  std::optional<Keyword> keyword = find_keyword(key);
  if (!keyword) return Holds::unknown;
  if (keyword == K::enumeration || keyword == K::constant) return Holds::data;
  constexpr KeywordSet kMaps =
      set_of(K::properties, K::pattern_properties, K::dependencies, K::dependent_schemas);
  return (set_of(*keyword) & kMaps) != 0 ? Holds::named_schemas : Holds::schemas;
}

// The first strict claim on a name stands, or else the first loose one.
template <typename Map>
void claim(Map& names, const typename Map::key_type& name, Place place, bool loose) {
  auto& named = names.try_emplace(name, typename Map::mapped_type{place, loose}).first->second;
  if (named.loose && !loose) named = {place, loose};
}

template <typename Map>
Place look_up(const Map& names, const typename Map::key_type& name) {
  auto found = names.find(name);
  return found != names.end() ? found->second.place : Place();
}

}  // namespace

Resources::Resources(const json::Value& root, const JsonSchemaOptions& options,
                     grammar::Workspace& workspace, Arena& scratch, Diagnostics& diagnostics)
    : options_(options),
      workspace_(workspace),
      scratch_(scratch),
      diagnostics_(diagnostics),
      pointers_(scratch),
      resources_(scratch) {
  root_ = open(root, "", Dialect(Draft::unstated));
}

Resource* Resources::open(const json::Value& root, std::string_view uri, Dialect fallback) {
  Keywords keywords(root);
  Dialect dialect = dialect_of(keywords[Keyword::schema], fallback);
  std::string_view id = text_of(keywords[dialect.id_keyword()]);
  // Either spelling will do at the top, where it cannot change what "#" means.
  if (id.empty()) id = text_of(keywords[Keyword::id]);
  if (id.empty()) id = text_of(keywords[Keyword::draft4_id]);
  auto* document = scratch_.make<Resource>(&root, nullptr, dialect, id);
  if (!uri.empty()) document->uri = resolved(uri, id);
  return document;
}

Resource* Resources::enter(const json::Value& schema, const Keywords& keywords, Resource* outer) {
  if (!keywords.has(set_of(Keyword::id, Keyword::draft4_id)) || outer->root == &schema) {
    return outer;
  }
  spend(keywords.reading_work());
  Dialect dialect = dialect_of(keywords[Keyword::schema], outer->dialect);
  if (dialect.ref_hides_siblings() && keywords[Keyword::ref] != nullptr) return outer;
  std::string_view id = text_of(keywords[dialect.id_keyword()]);
  if (id.empty()) id = text_of(keywords[outer->dialect.id_keyword()]);
  if (without_fragment(id).empty()) return outer;
  return resources_.intern(
      hash_of(&schema), [&](const Resource& resource) { return resource.root == &schema; },
      [&] { return scratch_.make<Resource>(&schema, outer, dialect, id); });
}

// A metaschema that the caller supplies names a draft, and may choose among its vocabularies.
Dialect Resources::dialect_of(const json::Value* metaschema, Dialect fallback) {
  std::string_view uri = text_of(metaschema);
  if (uri.empty()) return fallback;
  if (std::optional<Draft> draft = find_draft(uri)) return Dialect(*draft);
  const json::Value* custom = supplied(resolved("", uri));
  if (custom == nullptr) return Dialect(Draft::unstated);
  Dialect dialect(
      find_draft(text_of(pointers_.member(*custom, "$schema"))).value_or(Draft::unstated));
  const json::Value* vocabularies = pointers_.member(*custom, "$vocabulary");
  if (vocabularies == nullptr || vocabularies->kind != json::Kind::object) return dialect;
  KeywordSet chosen = kCoreKeywords;
  spend(vocabularies->size);
  for (const json::Member& vocabulary : vocabularies->members()) {
    if (std::optional<KeywordSet> keywords = find_vocabulary(vocabulary.key)) {
      chosen |= *keywords;
    } else if (vocabulary.value.boolean) {
      diagnostics_.refuse(*metaschema, "the vocabulary " + quote(vocabulary.key) + " is unknown");
    }
  }
  dialect.keywords &= chosen;
  return dialect;
}

const json::Value* Resources::supplied(std::string_view uri) {
  if (supplied_.empty()) {
    for (const auto& [name, text] : options_.documents) {
      supplied_.emplace(resolved("", name), Supplied{&text});
    }
  }
  auto found = supplied_.find(uri);
  if (found == supplied_.end()) return nullptr;
  Supplied& document = found->second;
  if (document.root != nullptr) return document.root;
  const Limits& limits = workspace_.limits;
  if (document.text->size() > limits.source_bytes) {
    throw_limit_exceeded("source_bytes", limits.source_bytes);
  }
  try {
    document.root = &json::parse(*document.text, workspace_.arena, limits.nesting);
  } catch (const Error& error) {
    throw Error(error.code(), error.message() + " (in the document " + quote(uri) + ")",
                error.location());
  }
  diagnostics_.add_document(found->first, *document.root);
  return document.root;
}

// A document that names no draft has the draft of the schema being compiled.
Place Resources::load(std::string_view uri) {
  auto known = by_uri_.find(uri);
  const json::Value* root = known == by_uri_.end() || known->second.loose ? supplied(uri) : nullptr;
  if (root == nullptr) return look_up(by_uri_, uri);
  Place place{root, open(*root, uri, root_->dialect)};
  claim(by_uri_, uri, place, false);
  scan_document_of(place.resource);
  return place;
}

std::string_view Resources::resolved(std::string_view base, std::string_view reference) {
  spend(8 + base.size() + reference.size());
  return scratch_.copy_text(resolve_uri(base, reference));
}

std::string_view Resources::uri_of(Resource* resource) {
  if (!resource->uri) {
    Nested nested;
    std::string_view base = resource->outer != nullptr ? uri_of(resource->outer) : "";
    resource->uri = resolved(base, resource->id);
  }
  return *resource->uri;
}

// An identifier that repeats the URI around it, as "main.json#/properties/a" does, starts nothing.
Resource* Resources::home_of(Resource* resource) {
  if (resource->outer == nullptr) return resource;
  if (resource->home == nullptr) {
    Nested nested;
    bool is_repeat = uri_of(resource) == uri_of(resource->outer);
    resource->home = is_repeat ? home_of(resource->outer) : resource;
  }
  return resource->home;
}

Place Resources::resolve(std::string_view reference, Resource* from) {
  std::string_view fragment = fragment_of(reference);
  if (fragment.find('%') != std::string_view::npos) {
    fragment = scratch_.copy_text(percent_decode(fragment));
  }
  std::string_view address = without_fragment(reference);
  if (!address.empty()) {
    Place start = find_resource(address, from);
    return start ? find_fragment(start, fragment) : start;
  }
  // Authors who give subschemas identifiers often still mean the whole document by "#".
  for (Resource* resource = home_of(from); resource != nullptr; resource = resource->outer) {
    if (Place place = find_fragment({resource->root, resource}, fragment)) return place;
  }
  return {};
}

Place Resources::find_resource(std::string_view address, Resource* from) {
  std::string_view uri = resolved(uri_of(from), address);
  if (Resource* home = home_of(from); uri == uri_of(home)) return {home->root, home};
  scan_document_of(root_);
  if (Place place = load(uri)) return place;
  if (Place place = load(resolved("", address))) return place;
  // It may yet be an identifier inside a document that was supplied under another name.
  if (!all_loaded_) {
    all_loaded_ = true;
    for (const auto& document : supplied_) load(document.first);
  }
  return look_up(by_uri_, uri);
}

Place Resources::find_fragment(Place start, std::string_view fragment) {
  if (fragment.empty()) return start;
  if (fragment.starts_with('/')) {
    if (Place place = follow(start, fragment)) return place;
  }
  return find_anchor(start.resource, fragment, false);
}

Place Resources::follow(Place start, std::string_view pointer) {
  Place place = start;
  while (!pointer.empty()) {
    place.schema = pointers_.step(*place.schema, pointer);
    if (!place) return {};
    if (!text_of(pointers_.member(*place.schema, "$id")).empty() ||
        !text_of(pointers_.member(*place.schema, "id")).empty()) {
      Resource*& inner = passed_[{place.schema, place.resource}];
      if (inner == nullptr) {
        spend(8 + place.schema->size);
        inner = enter(*place.schema, Keywords(*place.schema), place.resource);
      }
      place.resource = inner;
    }
  }
  return place;
}

Place Resources::find_anchor(Resource* resource, std::string_view name, bool dynamic) {
  scan_document_of(resource);
  return look_up(anchors_, {home_of(resource), name, dynamic});
}

Place Resources::dynamic_anchor(Resource* resource, std::string_view name) {
  return find_anchor(resource, name, true);
}

std::string Resources::explain_failure(std::string_view reference, Resource* from) {
  std::string message = "the reference " + quote(reference);
  std::string_view address = without_fragment(reference);
  if (address.empty() || find_resource(address, from)) return message + " names nothing";
  std::string_view uri = resolved(uri_of(from), address);
  message += is_standard_uri(uri) ? " needs a metaschema, and none is built in"
                                  : " needs another document, and nothing is fetched";
  return message + ": supply " + quote(uri) + " in the option documents";
}

void Resources::scan_document_of(Resource* resource) {
  while (resource->outer != nullptr) resource = resource->outer;
  if (resource->scanned) return;
  resource->scanned = true;
  scan(*resource->root, resource, false);
}

void Resources::scan(const json::Value& value, Resource* outer, bool loose) {
  Nested nested;
  spend();
  if (value.kind == json::Kind::array) {
    for (const json::Value& item : value.items()) scan(item, outer, loose);
  }
  if (value.kind != json::Kind::object) return;
  Keywords keywords(value);
  Resource* resource = enter(value, keywords, outer);
  register_names({&value, resource}, keywords, loose);
  for (const auto& [key, inner] : value.members()) {
    Holds holds = what_is_in(key);
    if (holds == Holds::named_schemas && inner.kind == json::Kind::object) {
      for (const json::Member& member : inner.members()) scan(member.value, resource, loose);
    } else if (holds != Holds::data) {
      scan(inner, resource, loose || holds == Holds::unknown);
    }
  }
}

void Resources::register_names(Place place, const Keywords& keywords, bool loose) {
  bool is_root = place.resource->root == place.schema;
  if (is_root) claim(by_uri_, uri_of(place.resource), place, loose);
  if (!keywords.has(kIdentifiers)) return;
  const Dialect& dialect = place.resource->dialect;
  Resource* home = home_of(place.resource);
  auto add_anchor = [&](std::string_view name, bool dynamic, bool is_loose) {
    if (!name.empty()) claim(anchors_, {home, name, dynamic}, place, is_loose);
  };
  for (Keyword spelling : {Keyword::id, Keyword::draft4_id}) {
    std::string_view id = text_of(keywords[spelling]);
    add_anchor(fragment_of(id), false, loose || spelling != dialect.id_keyword());
    if (!is_root && !without_fragment(id).empty()) {
      claim(by_uri_, resolved(uri_of(place.resource), id), place, true);
    }
  }
  add_anchor(text_of(keywords[Keyword::anchor]), false, loose);
  add_anchor(text_of(keywords[Keyword::dynamic_anchor]), false, loose);
  add_anchor(text_of(keywords[Keyword::dynamic_anchor]), true, loose);
  const json::Value* recursive = keywords[Keyword::recursive_anchor];
  if (is_root && recursive != nullptr && recursive->boolean) {
    claim(anchors_, {home, "", true}, place, loose);
  }
}

}  // namespace guideway::schema::reader

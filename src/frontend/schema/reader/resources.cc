#include "frontend/schema/reader/resources.h"

#include "frontend/schema/reader/uri.h"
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

// A name keeps its first binding that is not loose, or else its first loose one.
template <typename Map>
void bind_name(Map& names, const typename Map::key_type& name, SchemaRef ref, bool loose) {
  auto& named = names.try_emplace(name, typename Map::mapped_type{ref, loose}).first->second;
  if (named.loose && !loose) named = {ref, loose};
}

template <typename Map>
SchemaRef look_up(const Map& names, const typename Map::key_type& name) {
  auto found = names.find(name);
  return found != names.end() ? found->second.ref : SchemaRef();
}

}  // namespace

Resources::Resources(const json::Value& root, const JsonSchemaOptions& options,
                     grammar::Workspace& workspace, Arena& scratch, Diagnostics& diagnostics)
    : options_(options),
      workspace_(workspace),
      scratch_(scratch),
      diagnostics_(diagnostics),
      pointers_(scratch),
      resources_(scratch),
      passed_(scratch) {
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
  return resources_.get(&schema,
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
SchemaRef Resources::load(std::string_view uri) {
  auto known = by_uri_.find(uri);
  const json::Value* root = known == by_uri_.end() || known->second.loose ? supplied(uri) : nullptr;
  if (root == nullptr) return look_up(by_uri_, uri);
  SchemaRef ref{root, open(*root, uri, root_->dialect)};
  bind_name(by_uri_, uri, ref, false);
  scan_document_of(ref.resource);
  return ref;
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

Resource* Resources::home_of(Resource* resource) {
  if (resource->outer == nullptr) return resource;
  if (resource->home == nullptr) {
    Nested nested;
    bool is_repeat = uri_of(resource) == uri_of(resource->outer);
    resource->home = is_repeat ? home_of(resource->outer) : resource;
  }
  return resource->home;
}

SchemaRef Resources::resolve(std::string_view reference, Resource* from) {
  std::string_view fragment = fragment_of(reference);
  if (fragment.find('%') != std::string_view::npos) {
    fragment = scratch_.copy_text(percent_decode(fragment));
  }
  std::string_view address = without_fragment(reference);
  if (!address.empty()) {
    SchemaRef start = find_resource(address, from);
    return start ? find_fragment(start, fragment) : start;
  }
  // Authors who give subschemas identifiers often still mean the whole document by "#".
  for (Resource* resource = home_of(from); resource != nullptr; resource = resource->outer) {
    if (SchemaRef ref = find_fragment({resource->root, resource}, fragment)) return ref;
  }
  return {};
}

SchemaRef Resources::find_resource(std::string_view address, Resource* from) {
  std::string_view uri = resolved(uri_of(from), address);
  if (Resource* home = home_of(from); uri == uri_of(home)) return {home->root, home};
  scan_document_of(root_);
  if (SchemaRef ref = load(uri)) return ref;
  if (SchemaRef ref = load(resolved("", address))) return ref;
  // It may yet be an identifier inside a document that was supplied under another name.
  if (!all_loaded_) {
    all_loaded_ = true;
    for (const auto& document : supplied_) load(document.first);
  }
  return look_up(by_uri_, uri);
}

SchemaRef Resources::find_fragment(SchemaRef start, std::string_view fragment) {
  if (fragment.empty()) return start;
  if (fragment.starts_with('/')) {
    if (SchemaRef ref = follow(start, fragment)) return ref;
  }
  return find_anchor(start.resource, fragment, false);
}

SchemaRef Resources::follow(SchemaRef start, std::string_view pointer) {
  SchemaRef ref = start;
  while (!pointer.empty()) {
    ref.schema = pointers_.step(*ref.schema, pointer);
    if (!ref) return {};
    if (!text_of(pointers_.member(*ref.schema, "$id")).empty() ||
        !text_of(pointers_.member(*ref.schema, "id")).empty()) {
      ref.resource = passed_.get({ref.schema, ref.resource}, [&] {
        spend(8 + ref.schema->size);
        return enter(*ref.schema, Keywords(*ref.schema), ref.resource);
      });
    }
  }
  return ref;
}

SchemaRef Resources::find_anchor(Resource* resource, std::string_view name, bool dynamic) {
  scan_document_of(resource);
  return look_up(anchors_, {home_of(resource), name, dynamic});
}

SchemaRef Resources::dynamic_anchor(Resource* resource, std::string_view name) {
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

void Resources::register_names(SchemaRef ref, const Keywords& keywords, bool loose) {
  bool is_root = ref.resource->root == ref.schema;
  if (is_root) bind_name(by_uri_, uri_of(ref.resource), ref, loose);
  if (!keywords.has(kIdentifiers)) return;
  const Dialect& dialect = ref.resource->dialect;
  Resource* home = home_of(ref.resource);
  auto add_anchor = [&](std::string_view name, bool dynamic, bool is_loose) {
    if (!name.empty()) bind_name(anchors_, {home, name, dynamic}, ref, is_loose);
  };
  for (Keyword spelling : {Keyword::id, Keyword::draft4_id}) {
    std::string_view id = text_of(keywords[spelling]);
    add_anchor(fragment_of(id), false, loose || spelling != dialect.id_keyword());
    if (!is_root && !without_fragment(id).empty()) {
      bind_name(by_uri_, resolved(uri_of(ref.resource), id), ref, true);
    }
  }
  add_anchor(text_of(keywords[Keyword::anchor]), false, loose);
  add_anchor(text_of(keywords[Keyword::dynamic_anchor]), false, loose);
  add_anchor(text_of(keywords[Keyword::dynamic_anchor]), true, loose);
  const json::Value* recursive = keywords[Keyword::recursive_anchor];
  if (is_root && recursive != nullptr && recursive->boolean) {
    bind_name(anchors_, {home, "", true}, ref, loose);
  }
}

}  // namespace guideway::schema::reader

#include "frontend/schema/reader/resources.h"

#include <algorithm>

#include "frontend/schema/reader/loose_spellings.h"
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

Resource* document_of(Resource* resource) {
  while (resource->outer != nullptr) resource = resource->outer;
  return resource;
}

// "$defs" or "definitions" if the pointer starts there, and otherwise empty.
std::string_view definitions_key(std::string_view pointer) {
  if (pointer.starts_with("/$defs/")) return "$defs";
  return pointer.starts_with("/definitions/") ? "definitions" : "";
}

// Whether two values are written alike. Sets `has_reference` if it meets a `$ref` in them.
bool are_copies(const json::Value& a, const json::Value& b, bool& has_reference) {
  Nested nested;
  spend(1 + a.text().size() / 16);
  const auto same_item = [&](const json::Value& x, const json::Value& y) {
    return are_copies(x, y, has_reference);
  };
  const auto same_member = [&](const json::Member& x, const json::Member& y) {
    spend(x.key.size() / 16);
    has_reference = has_reference || x.key == "$ref";
    return x.key == y.key && same_item(x.value, y.value);
  };
  return a.kind == b.kind && a.boolean == b.boolean && a.text() == b.text() &&
         std::ranges::equal(a.items(), b.items(), same_item) &&
         std::ranges::equal(a.members(), b.members(), same_member);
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
      passed_(scratch),
      nearest_holders_(scratch) {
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

std::string_view Resources::decoded_fragment(std::string_view reference) {
  std::string_view fragment = fragment_of(reference);
  if (fragment.find('%') == std::string_view::npos) return fragment;
  return scratch_.copy_text(percent_decode(fragment));
}

SchemaRef Resources::resolve(std::string_view reference, SchemaRef from) {
  std::string_view fragment = decoded_fragment(reference);
  std::string_view address = without_fragment(reference);
  if (!address.empty()) {
    SchemaRef start = find_resource(address, from.resource);
    return start ? find_fragment(start, fragment) : start;
  }
  // Authors who give subschemas identifiers often still mean the whole document by "#".
  for (Resource* resource = home_of(from.resource); resource != nullptr;
       resource = resource->outer) {
    if (SchemaRef ref = find_fragment({resource->root, resource}, fragment)) return ref;
  }
  return find_buried(fragment, from);
}

// A schema that was put inside another takes its definitions along, but its references still look
// for them at the root. They mean the nearest around them, or else the only one in the document.
SchemaRef Resources::find_buried(std::string_view pointer, SchemaRef from) {
  if (definitions_key(pointer).empty()) return {};
  scan_document_of(from.resource);
  if (const auto* nearest = nearest_holders_.find(from.schema)) {
    for (const DefinitionHolder* holder = *nearest; holder != nullptr; holder = holder->outer) {
      if (SchemaRef ref = follow(holder->ref, pointer)) return ref;
    }
  }
  const std::vector<SchemaRef> candidates = distinct_definitions(pointer, from.resource);
  return candidates.size() == 1 ? candidates.front() : SchemaRef();
}

// Up to two different schemas that the pointer names from some holder in the document. Copies that
// have references are the same only if the definitions beside them are too.
std::vector<SchemaRef> Resources::distinct_definitions(std::string_view pointer, Resource* from) {
  const std::string_view key = definitions_key(pointer);
  if (key.empty()) return {};
  std::vector<SchemaRef> found;
  const json::Value* first_siblings = nullptr;
  for (const auto* holder = scan_document_of(from)->holders; holder != nullptr;
       holder = holder->next) {
    const SchemaRef ref = follow(holder->ref, pointer);
    if (!ref) continue;
    const json::Value* siblings = pointers_.member(*holder->ref.schema, key);
    bool has_reference = false;
    if (found.empty()) {
      found.push_back(ref);
      first_siblings = siblings;
    } else if (!are_copies(*found.front().schema, *ref.schema, has_reference) ||
               (has_reference && !are_copies(*first_siblings, *siblings, has_reference))) {
      return {found.front(), ref};
    }
  }
  return found;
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
  if (address.empty() && distinct_definitions(decoded_fragment(reference), from).size() > 1) {
    return message + " is ambiguous: the root lacks it, and subschemas define it differently";
  }
  if (address.empty() || find_resource(address, from)) return message + " names nothing";
  std::string_view uri = resolved(uri_of(from), address);
  message += is_standard_uri(uri) ? " needs a metaschema, and none is built in"
                                  : " needs another document, and nothing is fetched";
  return message + ": supply " + quote(uri) + " in the option documents";
}

Resource* Resources::scan_document_of(Resource* resource) {
  Resource* document = document_of(resource);
  if (!std::exchange(document->scanned, true)) scan(*document->root, document, nullptr, false);
  return document;
}

void Resources::scan(const json::Value& value, Resource* outer, const DefinitionHolder* holder,
                     bool loose) {
  Nested nested;
  spend();
  if (value.kind == json::Kind::array) {
    for (const json::Value& item : value.items()) scan(item, outer, holder, loose);
  }
  if (value.kind != json::Kind::object) return;
  Keywords keywords(value);
  Resource* resource = enter(value, keywords, outer);
  register_names({&value, resource}, keywords, loose);
  if (value.find("$defs") != nullptr || value.find("definitions") != nullptr) {
    const DefinitionHolder*& holders = document_of(resource)->holders;
    holder = holders =
        scratch_.make<DefinitionHolder>(SchemaRef{&value, resource}, holder, holders);
  }
  if (keywords[Keyword::ref] != nullptr) nearest_holders_.insert(&value, holder);
  for (const auto& [key, inner] : value.members()) {
    Holds holds = what_is_in(key);
    if (holds == Holds::named_schemas && inner.kind == json::Kind::object) {
      for (const json::Member& member : inner.members())
        scan(member.value, resource, holder, loose);
    } else if (holds != Holds::data) {
      scan(inner, resource, holder, loose || holds == Holds::unknown);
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
  if (is_root && recursive != nullptr && loose_boolean(*recursive).value_or(false)) {
    bind_name(anchors_, {home, "", true}, ref, loose);
  }
}

}  // namespace guideway::schema::reader

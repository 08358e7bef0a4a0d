#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "frontend/schema/reader/diagnostics.h"
#include "frontend/schema/reader/dialect.h"
#include "frontend/schema/reader/keywords.h"
#include "frontend/schema/reader/pointer.h"
#include "grammar/workspace.h"
#include "guideway/json_options.h"
#include "support/memo.h"

namespace guideway::schema::reader {

struct DefinitionHolder;

// A document, or a schema with an identifier inside one.
struct Resource {
  const json::Value* root;
  Resource* outer;  // Null for a document.
  Dialect dialect;
  std::string_view id;                        // As written.
  std::optional<std::string_view> uri = {};   // Resolved, once a reference has needed it.
  Resource* home = nullptr;                   // What home_of() gave, once it was needed.
  bool scanned = false;                       // Whether a document's names are registered.
  const DefinitionHolder* holders = nullptr;  // All those in a scanned document.
};

// A reference to a subschema: its JSON, and the innermost resource that holds it or that it is. The
// resource gives it its dialect and the base for its own references.
struct SchemaRef {
  const json::Value* schema = nullptr;
  Resource* resource = nullptr;

  explicit operator bool() const { return schema != nullptr; }
};

// A schema that has `$defs` or `definitions`.
struct DefinitionHolder {
  SchemaRef ref;
  const DefinitionHolder* outer;  // The nearest around it.
  const DefinitionHolder* next;   // Another in its document.
};

// Finds what references name. Documents are parsed, and scanned for names, only when a reference
// needs it: a JSON Pointer within one resource needs neither.
class Resources {
 public:
  Resources(const json::Value& root, const JsonSchemaOptions& options,
            grammar::Workspace& workspace, Arena& scratch, Diagnostics& diagnostics);

  SchemaRef root() const { return {root_->root, root_}; }

  // The resource of a schema, with these keywords, that lies in `outer`.
  Resource* enter(const json::Value& schema, const Keywords& keywords, Resource* outer);

  // What a reference in the schema `from` names, if anything.
  SchemaRef resolve(std::string_view reference, SchemaRef from);

  // Why resolve() found nothing.
  std::string explain_failure(std::string_view reference, Resource* from);

  // The resource's schema with this $dynamicAnchor, if any. The empty name is $recursiveAnchor.
  SchemaRef dynamic_anchor(Resource* resource, std::string_view name);

 private:
  // A name that the specification does not recognise where it stands is `loose`. It serves only
  // references that would otherwise fail.
  struct Named {
    SchemaRef ref;
    bool loose;
  };
  using AnchorKey = std::tuple<const Resource*, std::string_view, bool /* dynamic */>;

  Resource* open(const json::Value& root, std::string_view uri, Dialect fallback);
  Dialect dialect_of(const json::Value* metaschema, Dialect fallback);
  // The document with this URI in options.documents, parsed on first use. Null if there is none.
  const json::Value* supplied(std::string_view uri);
  SchemaRef load(std::string_view uri);

  std::string_view uri_of(Resource* resource);
  std::string_view resolved(std::string_view base, std::string_view reference);
  // The resource to which the anchors in this one belong: itself, unless its identifier only
  // repeats the URI around it, as "main.json#/properties/a" does.
  Resource* home_of(Resource* resource);
  SchemaRef find_resource(std::string_view address, Resource* from);
  SchemaRef find_fragment(SchemaRef start, std::string_view fragment);
  SchemaRef follow(SchemaRef start, std::string_view pointer);
  std::string_view decoded_fragment(std::string_view reference);
  SchemaRef find_buried(std::string_view pointer, SchemaRef from);
  std::vector<SchemaRef> distinct_definitions(std::string_view pointer, Resource* from);
  SchemaRef find_anchor(Resource* resource, std::string_view name, bool dynamic);

  // Returns the document.
  Resource* scan_document_of(Resource* resource);
  void scan(const json::Value& value, Resource* outer, const DefinitionHolder* holder, bool loose);
  void register_names(SchemaRef ref, const Keywords& keywords, bool loose);

  const JsonSchemaOptions& options_;
  grammar::Workspace& workspace_;
  Arena& scratch_;
  Diagnostics& diagnostics_;
  PointerIndex pointers_;
  Memo<const json::Value*, Resource*> resources_;  // By their roots.

  struct Supplied {
    const std::string* text;
    const json::Value* root = nullptr;
  };
  std::map<std::string_view, Supplied> supplied_;
  std::map<std::string_view, Named> by_uri_;
  std::map<AnchorKey, Named> anchors_;
  // What enter() gave for the schemas with identifiers that pointers have passed through.
  Memo<std::pair<const json::Value*, const Resource*>, Resource*> passed_;
  // By each scanned schema that has a reference: the nearest holder around it, or itself.
  Memo<const json::Value*, const DefinitionHolder*> nearest_holders_;
  bool all_loaded_ = false;
  Resource* root_ = nullptr;
};

}  // namespace guideway::schema::reader

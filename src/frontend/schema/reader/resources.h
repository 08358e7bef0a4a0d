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
#include "support/intern_table.h"

namespace guideway::schema::reader {

// A document, or a schema with an identifier inside one.
struct Resource {
  const json::Value* root;
  Resource* outer;  // Null for a document.
  Dialect dialect;
  std::string_view id;                       // As written.
  std::optional<std::string_view> uri = {};  // Resolved, once a reference has needed it.
  Resource* home = nullptr;                  // Likewise.
  bool scanned = false;                      // Whether a document's names are registered.
};

// A schema, and the innermost resource that holds it or that it is.
struct Place {
  const json::Value* schema = nullptr;
  Resource* resource = nullptr;

  explicit operator bool() const { return schema != nullptr; }
};

// Finds what references name. Documents are parsed, and scanned for names, only when a reference
// needs it: a JSON Pointer within one resource needs neither.
class Resources {
 public:
  Resources(const json::Value& root, const JsonSchemaOptions& options,
            grammar::Workspace& workspace, Arena& scratch, Diagnostics& diagnostics);

  Place root() const { return {root_->root, root_}; }

  // The resource of a schema, with these keywords, that lies in `outer`.
  Resource* enter(const json::Value& schema, const Keywords& keywords, Resource* outer);

  // What a reference in the resource names, if anything.
  Place resolve(std::string_view reference, Resource* from);

  // Why resolve() found nothing.
  std::string explain_failure(std::string_view reference, Resource* from);

  // The resource's schema with this $dynamicAnchor, if any. The empty name is $recursiveAnchor.
  Place dynamic_anchor(Resource* resource, std::string_view name);

 private:
  // A name that the specification does not recognise where it stands is `loose`. It serves only
  // references that would otherwise fail.
  struct Named {
    Place place;
    bool loose;
  };
  using AnchorKey = std::tuple<const Resource*, std::string_view, bool /* dynamic */>;

  Resource* open(const json::Value& root, std::string_view uri, Dialect fallback);
  Dialect dialect_of(const json::Value* metaschema, Dialect fallback);
  const json::Value* supplied(std::string_view uri);
  Place load(std::string_view uri);

  std::string_view uri_of(Resource* resource);
  std::string_view resolved(std::string_view base, std::string_view reference);
  Resource* home_of(Resource* resource);
  Place find_resource(std::string_view address, Resource* from);
  Place find_fragment(Place start, std::string_view fragment);
  Place follow(Place start, std::string_view pointer);
  Place find_anchor(Resource* resource, std::string_view name, bool dynamic);

  void scan_document_of(Resource* resource);
  void scan(const json::Value& value, Resource* outer, bool loose);
  void register_names(Place place, const Keywords& keywords, bool loose);

  const JsonSchemaOptions& options_;
  grammar::Workspace& workspace_;
  Arena& scratch_;
  Diagnostics& diagnostics_;
  PointerIndex pointers_;
  InternTable<Resource> resources_;  // By their roots.

  struct Supplied {
    const std::string* text;
    const json::Value* root = nullptr;
  };
  std::map<std::string_view, Supplied> supplied_;
  std::map<std::string_view, Named> by_uri_;
  std::map<AnchorKey, Named> anchors_;
  // What enter() gave for the schemas with identifiers that pointers have passed through.
  std::map<std::pair<const json::Value*, const Resource*>, Resource*> passed_;
  bool all_loaded_ = false;
  Resource* root_ = nullptr;
};

}  // namespace guideway::schema::reader

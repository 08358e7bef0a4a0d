#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/schema/reader/resources.h"

namespace guideway::schema::reader {

// All that a dynamic reference needs to know about the way to a schema: for each tracked name, the
// outermost resource entered so far that has such an anchor. Equal scopes are one number.
using Scope = std::size_t;

// Scopes start out tracking no name, so that each subschema is read once. A read that meets a
// dynamic reference learns its name, and must be done again.
class DynamicScopes {
 public:
  static constexpr Scope kEmpty = 0;

  explicit DynamicScopes(Resources& resources) : resources_(resources) {}

  // Whether a subschema may be read more than once.
  bool are_tracking() const { return tracked_ != 0; }

  Scope enter(Scope scope, Resource* resource) {
    return are_tracking() ? bind(scope, resource) : scope;
  }

  // Where a dynamic reference leads, given where it would lead as a plain one.
  SchemaRef redirect(SchemaRef target, std::string_view name, Scope scope);

  // Starts to track the names met since the last call, and returns whether there were any. If so,
  // all earlier scopes are void.
  bool track_new_names();

 private:
  using Anchors = std::vector<const json::Value*>;

  Scope bind(Scope scope, Resource* resource);

  Resources& resources_;
  std::map<std::string, std::size_t, std::less<>> names_;  // Numbered as they were met.
  std::size_t tracked_ = 0;
  std::vector<std::vector<SchemaRef>> targets_;  // By scope, then by name.
  std::map<Anchors, Scope> scopes_;
  std::map<std::pair<Scope, const Resource*>, Scope> entered_;
};

}  // namespace guideway::schema::reader

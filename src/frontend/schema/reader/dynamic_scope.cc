#include "frontend/schema/reader/dynamic_scope.h"

#include "support/work.h"

namespace guideway::schema::reader {

SchemaRef DynamicScopes::redirect(SchemaRef target, std::string_view name, Scope scope) {
  if (resources_.dynamic_anchor(target.resource, name).schema != target.schema) return target;
  std::size_t number = names_.emplace(name, names_.size()).first->second;
  return number < tracked_ && targets_[scope][number] ? targets_[scope][number] : target;
}

bool DynamicScopes::track_new_names() {
  if (tracked_ == names_.size()) return false;
  tracked_ = names_.size();
  targets_ = {std::vector<SchemaRef>(tracked_)};
  scopes_ = {{Anchors(tracked_), kEmpty}};
  entered_.clear();
  return true;
}

Scope DynamicScopes::bind(Scope scope, Resource* resource) {
  if (auto known = entered_.find({scope, resource}); known != entered_.end()) return known->second;
  spend(8 * names_.size());
  std::vector<SchemaRef> targets = targets_[scope];
  Anchors anchors(tracked_);
  for (const auto& [name, number] : names_) {
    if (number >= tracked_) continue;
    spend(name.size() / 256);
    if (!targets[number]) targets[number] = resources_.dynamic_anchor(resource, name);
    anchors[number] = targets[number].schema;
  }
  auto [entry, is_new] = scopes_.emplace(std::move(anchors), targets_.size());
  if (is_new) targets_.push_back(std::move(targets));
  return entered_[{scope, resource}] = entry->second;
}

}  // namespace guideway::schema::reader

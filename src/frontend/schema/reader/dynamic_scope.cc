#include "frontend/schema/reader/dynamic_scope.h"

#include "support/work.h"

namespace guideway::schema::reader {

Place DynamicScopes::redirect(Place target, std::string_view name, Scope scope) {
  if (resources_.dynamic_anchor(target.resource, name).schema != target.schema) return target;
  std::size_t number = names_.emplace(name, names_.size()).first->second;
  return number < tracked_ && places_[scope][number] ? places_[scope][number] : target;
}

bool DynamicScopes::track_new_names() {
  if (tracked_ == names_.size()) return false;
  tracked_ = names_.size();
  places_ = {std::vector<Place>(tracked_)};
  scopes_ = {{Anchors(tracked_), kEmpty}};
  entered_.clear();
  return true;
}

Scope DynamicScopes::bind(Scope scope, Resource* resource) {
  if (auto known = entered_.find({scope, resource}); known != entered_.end()) return known->second;
  spend(8 * names_.size());
  std::vector<Place> places = places_[scope];
  Anchors anchors(tracked_);
  for (const auto& [name, number] : names_) {
    if (number >= tracked_) continue;
    spend(name.size() / 256);
    if (!places[number]) places[number] = resources_.dynamic_anchor(resource, name);
    anchors[number] = places[number].schema;
  }
  auto [entry, is_new] = scopes_.emplace(std::move(anchors), places_.size());
  if (is_new) places_.push_back(std::move(places));
  return entered_[{scope, resource}] = entry->second;
}

}  // namespace guideway::schema::reader

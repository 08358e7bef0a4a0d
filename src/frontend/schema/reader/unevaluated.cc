#include "frontend/schema/reader/unevaluated.h"

#include <algorithm>
#include <functional>
#include <map>

#include "support/check.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Kind = Predicate::Kind;
using PredicateVector = std::vector<const Predicate*>;

bool evaluates_everything(const Subschema& subschema, json::Kind container, bool is_owner) {
  if (container == json::Kind::object) {
    return subschema.evaluates_all_keys || (subschema.has_unevaluated_properties && !is_owner);
  }
  return subschema.prefix_length == kNoLimit || (subschema.has_unevaluated_items && !is_owner);
}

// Lists under keys, in the order in which the keys were first used.
template <typename Key, typename Item>
class Groups {
 public:
  std::vector<Item>& operator[](const Key& key) {
    spend(4);
    auto [position, is_new] = positions_.try_emplace(key, groups_.size());
    if (is_new) groups_.push_back({key, {}});
    return groups_[position->second].second;
  }

  auto begin() { return groups_.begin(); }
  auto end() { return groups_.end(); }

 private:
  std::map<Key, std::size_t> positions_;
  std::vector<std::pair<Key, std::vector<Item>>> groups_;
};

}  // namespace

// Finds the schemas that `owner` applies, directly or not, each with the condition under which it
// counts. Going down by rank meets each one once, after all the ways to it are known.
Unevaluated::Evaluators Unevaluated::gather(const Subschema& owner, json::Kind container) {
  struct Reached {
    const Subschema* subschema;
    PredicateVector ways;
  };
  std::map<std::size_t, Reached, std::greater<>> waiting{
      {owner.rank, {&owner, {factory_.always()}}}};
  std::vector<Evaluator> partial;
  PredicateVector complete;
  while (!waiting.empty()) {
    auto [subschema, ways] = std::move(waiting.extract(waiting.begin()).mapped());
    const Predicate* condition = factory_.any(ways, source_);
    if (evaluates_everything(*subschema, container, subschema == &owner)) {
      complete.push_back(condition);
      continue;
    }
    partial.push_back({subschema, condition});
    bool is_unknown = container == json::Kind::object && subschema->has_unenforced_pattern;
    for (const Application* next = subschema->applications; next != nullptr; next = next->next) {
      spend(4);
      is_unknown = is_unknown || next->target == nullptr;
      if (next->target == nullptr || next->condition == factory_.never()) continue;
      GUIDEWAY_DCHECK(next->target->rank < subschema->rank);
      Reached& reached = waiting[next->target->rank];
      reached.subschema = next->target;
      reached.ways.push_back(factory_.both(condition, next->condition, source_));
    }
    if (is_unknown)
      complete.push_back(factory_.both(condition, approximations_.unknown(), source_));
  }
  return {std::move(partial), factory_.any(complete, source_)};
}

// Splits all keys by the patterns that match them, and leaves out those that are always evaluated.
std::vector<Unevaluated::Region> Unevaluated::regions(std::span<const Evaluator> evaluators) {
  Groups<const regular::Expr*, const Predicate*> patterns;
  const regular::Expr* open = expressions_.anything();
  for (const auto& [subschema, condition] : evaluators) {
    if (subschema->key_patterns == nullptr) continue;
    if (condition == factory_.always()) {
      open = expressions_.both(open, expressions_.complement(subschema->key_patterns));
    } else {
      patterns[subschema->key_patterns].push_back(condition);
    }
  }
  std::vector<Region> regions{{open, factory_.never()}};
  for (const auto& [keys, conditions] : patterns) {
    const Predicate* matched = factory_.any(conditions, source_);
    std::vector<Region> split;
    for (const Region& region : regions) {
      const regular::Expr* inside = expressions_.both(region.keys, keys);
      const regular::Expr* outside = expressions_.both(region.keys, expressions_.complement(keys));
      if (expressions_.is_empty(inside)) {
        split.push_back(region);
        continue;
      }
      split.push_back({inside, factory_.either(region.evaluated, matched, source_)});
      if (!expressions_.is_empty(outside)) split.push_back({outside, region.evaluated});
    }
    spend(split.size());
    regions = std::move(split);
  }
  return regions;
}

// Adds one part for each group of names that the same schemas evaluate, and returns all the names.
std::span<const std::string_view> Unevaluated::add_declared(std::span<const Evaluator> evaluators,
                                                            const Predicate* value,
                                                            PredicateVector& parts) {
  Groups<std::string_view, const Predicate*> declared;
  std::vector<Evaluator> with_patterns;
  for (const Evaluator& evaluator : evaluators) {
    for (const Property& property : evaluator.subschema->properties) {
      declared[property.name].push_back(evaluator.condition);
    }
    if (evaluator.subschema->key_patterns != nullptr) with_patterns.push_back(evaluator);
  }
  std::vector<std::string_view> names;
  Groups<PredicateVector, Property> alike;
  for (auto& [name, conditions] : declared) {
    names.push_back(name);
    for (const auto& [subschema, condition] : with_patterns) {
      spend();
      if (expressions_.matches(subschema->key_patterns, name)) conditions.push_back(condition);
    }
    if (std::count(conditions.begin(), conditions.end(), factory_.always()) == 0) {
      alike[conditions].push_back({name, value});
    }
  }
  for (auto& [options, properties] : alike) {
    options.push_back(factory_.make({.kind = Kind::properties,
                                     .properties = factory_.arena().copy(properties),
                                     .source = source_}));
    parts.push_back(factory_.any(options, source_));
  }
  return factory_.arena().copy(names);
}

const Predicate* Unevaluated::properties(const Subschema& owner, const Predicate* value,
                                         const json::Value* source) {
  source_ = source;
  Evaluators evaluators = gather(owner, json::Kind::object);
  if (evaluators.complete == factory_.always()) return factory_.always();
  PredicateVector parts;
  std::span<const std::string_view> names = add_declared(evaluators.partial, value, parts);
  for (const Region& region : regions(evaluators.partial)) {
    const Predicate* members = factory_.make({.kind = Kind::members,
                                              .written = true,
                                              .names = names,
                                              .language = region.keys,
                                              .value = value,
                                              .source = source});
    parts.push_back(factory_.either(region.evaluated, members, source));
  }
  return factory_.either(evaluators.complete, factory_.all(parts, source), source);
}

// Each `contains` whose condition holds gives the items one more way to pass.
const Predicate* Unevaluated::items_from(std::uint64_t first, const Predicate* value,
                                         std::span<const Evaluator> containing) {
  if (containing.empty()) return factory_.items(first, kNoLimit, value, source_);
  Nested nested;
  spend(256);  // This doubles with each condition: let it meet the limit before it fills memory.
  const auto& [subschema, condition] = containing.front();
  const Predicate* wider = factory_.either(subschema->contains, value, source_);
  const Predicate* with =
      factory_.both(condition, items_from(first, wider, containing.subspan(1)), source_);
  return factory_.either(items_from(first, value, containing.subspan(1)), with, source_);
}

const Predicate* Unevaluated::items(const Subschema& owner, const Predicate* value,
                                    const json::Value* source) {
  source_ = source;
  Evaluators evaluators = gather(owner, json::Kind::array);
  std::uint64_t certain = 0;
  std::map<std::uint64_t, PredicateVector> longer;
  PredicateVector passing{value};
  std::vector<Evaluator> containing;
  for (const auto& [subschema, condition] : evaluators.partial) {
    if (condition == factory_.always()) {
      certain = std::max(certain, subschema->prefix_length);
      if (subschema->contains != nullptr) passing.push_back(subschema->contains);
    } else {
      longer[subschema->prefix_length].push_back(condition);
      if (subschema->contains != nullptr) containing.push_back({subschema, condition});
    }
  }
  const Predicate* passes = factory_.any(passing, source);
  PredicateVector options{evaluators.complete, items_from(certain, passes, containing)};
  for (const auto& [length, conditions] : longer) {
    if (length <= certain) continue;
    const Predicate* applies = factory_.any(conditions, source);
    options.push_back(factory_.both(applies, items_from(length, passes, containing), source));
  }
  return factory_.any(options, source);
}

}  // namespace guideway::schema::reader

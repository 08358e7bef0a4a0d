#include "frontend/schema/normal/discriminator_index.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/check.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

// What the predicate says of named keys, as far as it is a plain conjunction.
std::vector<Property> plain_properties(const Predicate& predicate) {
  constexpr std::size_t kMostPredicates = 256;  // Knowing less only costs speed.
  std::vector<Property> properties;
  std::vector<const Predicate*> predicates = {&predicate};
  for (std::size_t i = 0; i < std::min(predicates.size(), kMostPredicates); ++i) {
    const Predicate& part = *predicates[i];
    if (part.kind == Predicate::Kind::all)
      predicates.insert(predicates.end(), part.parts.begin(), part.parts.end());
    properties.insert(properties.end(), part.properties.begin(), part.properties.end());
  }
  spend(predicates.size() + properties.size());
  return properties;
}

}  // namespace

const DiscriminatorIndex& DiscriminatorIndex::of(NormalForm& normal, const Predicate& one) {
  Shapes& shapes = normal.shapes();
  const DiscriminatorIndex*& known = shapes.facts(&one).discriminator;
  if (known != nullptr) return *known;

  std::map<std::string_view, std::vector<Entry>> entries_by_key;
  std::vector<std::string_view> tags;
  for (std::size_t option = 0; option < one.parts.size(); ++option) {
    for (const Property& property : plain_properties(*one.parts[option])) {
      Shape* shape = shapes.refine(shapes.anything(), {property.value});
      if (shape->may_be(json::Kind::object) || shape->may_be(json::Kind::array)) continue;
      tags.clear();
      if (!normal.scalars().list(*shape, tags)) continue;
      for (const std::string_view tag : tags)
        entries_by_key[property.name].push_back({tag, option, property.value});
    }
  }

  // The best key is the one at which the most options are the first to allow some tag.
  DiscriminatorIndex best;
  std::size_t most_told_apart = 0;
  for (auto& [key, entries] : entries_by_key) {
    sort_distinct(entries);
    std::vector<std::size_t> first_users;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i == 0 || entries[i].tag != entries[i - 1].tag) first_users.push_back(entries[i].option);
    }
    sort_distinct(first_users);
    if (first_users.size() > most_told_apart) {
      most_told_apart = first_users.size();
      best = {key, entries};
    }
  }
  std::vector<bool> is_tagged(one.parts.size());
  for (const Entry& entry : best.tagged) is_tagged[entry.option] = true;
  std::vector<std::size_t> untagged;
  for (std::size_t option = 0; option < one.parts.size(); ++option) {
    if (!is_tagged[option]) untagged.push_back(option);
  }
  Arena& arena = normal.workspace().arena;
  known = arena.make<DiscriminatorIndex>(best.key, arena.copy(best.tagged), arena.copy(untagged));
  return *known;
}

std::vector<std::size_t> DiscriminatorIndex::possible(NormalForm& normal, const Predicate& one,
                                                      Shape* tags) const {
  GUIDEWAY_DCHECK(one.kind == Predicate::Kind::one && one.facts->discriminator == this);
  if (tags == nullptr) {
    std::vector<std::size_t> all(one.parts.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<std::size_t> options(untagged.begin(), untagged.end());
  std::vector<std::string_view> literals;
  if (!normal.scalars().list(*tags, literals)) {
    literals.clear();
    for (const Entry& entry : tagged) {
      if (normal.is_satisfiable(normal.shapes().refine(tags, {entry.value})))
        options.push_back(entry.option);
    }
  }
  for (const std::string_view literal : literals) {
    auto entry = std::ranges::lower_bound(tagged, literal, {}, &Entry::tag);
    for (; entry != tagged.end() && entry->tag == literal; ++entry)
      options.push_back(entry->option);
  }
  sort_distinct(options);
  return options;
}

}  // namespace guideway::schema

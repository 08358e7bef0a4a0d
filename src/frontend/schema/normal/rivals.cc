#include "frontend/schema/normal/rivals.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/sorted.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

// What the term says of named keys, as far as it is a plain conjunction.
std::vector<Property> plain_properties(const Predicate& term) {
  constexpr std::size_t kMostTerms = 256;  // Knowing less only costs speed.
  std::vector<Property> properties;
  std::vector<const Predicate*> terms = {&term};
  for (std::size_t i = 0; i < std::min(terms.size(), kMostTerms); ++i) {
    const Predicate& part = *terms[i];
    if (part.kind == Predicate::Kind::all)
      terms.insert(terms.end(), part.parts.begin(), part.parts.end());
    properties.insert(properties.end(), part.properties.begin(), part.properties.end());
  }
  spend(terms.size() + properties.size());
  return properties;
}

}  // namespace

const Rivals& Rivals::of(NormalForm& normal, const Predicate& one) {
  Shapes& shapes = normal.shapes();
  const Rivals*& known = shapes.facts(&one).rivals;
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
        entries_by_key[property.name].push_back({tag, option});
    }
  }

  Rivals best;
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
  known = arena.make<Rivals>(best.key, arena.copy(best.tagged), arena.copy(untagged));
  return *known;
}

std::vector<std::size_t> Rivals::possible(NormalForm& normal, const Predicate& one,
                                          Shape* tags) const {
  std::vector<std::string_view> words;
  if (tags == nullptr || !normal.scalars().list(*tags, words)) {
    std::vector<std::size_t> all(one.parts.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<std::size_t> options(untagged.begin(), untagged.end());
  for (const std::string_view word : words) {
    auto entry = std::ranges::lower_bound(tagged, word, {}, &Entry::tag);
    for (; entry != tagged.end() && entry->tag == word; ++entry) options.push_back(entry->option);
  }
  sort_distinct(options);
  return options;
}

}  // namespace guideway::schema

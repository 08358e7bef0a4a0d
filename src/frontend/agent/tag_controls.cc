#include "frontend/agent/tag_controls.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "frontend/compose/prefix_set.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {

using composition::Part;
using composition::PrefixSet;

namespace {

// The shortest texts that neither start with one of the `rests` nor start one. They have none of
// the characters that markers start with, so no other marker is under way after them.
struct Departures {
  std::vector<std::string> rests;
  std::vector<regular::CharRange> starts;

  const regular::Expr* operator()(regular::Store& store) const {
    std::vector<const regular::Expr*> beginnings;
    std::vector<const regular::Expr*> wholes;
    for (const std::string_view rest : rests) {
      for (std::size_t size = 0; size < rest.size(); ++size) {
        spend(1 + size / 8);
        if (!is_continuation_byte(rest[size]))
          beginnings.push_back(store.literal(rest.substr(0, size)));
      }
      wholes.push_back(store.literal(rest));
    }
    const regular::Expr* undecided = store.either(beginnings);
    const regular::Expr* taken =
        store.either(undecided, store.sequence(store.either(wholes), store.anything()));
    const regular::Expr* plain = store.repeat(store.chars(starts, true), 1, regular::kUnbounded);
    return store.both(store.both(store.sequence(undecided, store.any_char()), plain),
                      store.complement(taken));
  }
};

std::vector<regular::CharRange> first_characters(const std::vector<std::string>& texts) {
  std::vector<regular::CharRange> characters;
  for (const std::string& text : texts) {
    std::size_t offset = 0;
    if (const auto first = read_utf8(text, offset)) characters.push_back({*first, *first});
  }
  return characters;
}

// Whether the text starts with one of the set, or starts one.
bool meets(const PrefixSet& set, std::string_view text) {
  return set.has_prefix_of(text) || set.has_extension_of(text);
}

bool meets_later(const PrefixSet& set, std::string_view text) {
  spend(1 + text.size() / 4);
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (meets(set, text.substr(at))) return true;
  }
  return false;
}

}  // namespace

TagControls::TagControls(const composition::Markers& markers,
                         const std::vector<TokenId>& left_out) {
  const Vocabulary& vocabulary = markers.vocabulary();
  for (const TokenId token : vocabulary.control_token_ids()) {
    std::string name = markers.free_spelling(token);
    if (!name.empty() && !std::ranges::binary_search(vocabulary.eos_token_ids(), token))
      names_.emplace(token, std::move(name));
  }
  for (const TokenId token : left_out) names_.erase(token);
}

composition::FreeText::Exit TagControls::exit(const std::vector<std::string>& markers) {
  Part& part = known_[markers];
  if (part == nullptr) part = among(markers);
  return {part, {""}, true};
}

Part TagControls::among(const std::vector<std::string>& markers) const {
  const PrefixSet all({markers.begin(), markers.end()});
  std::vector<TokenId> harmless;
  std::vector<TokenId> openers;
  for (const auto& [token, name] : names_) {
    if (all.has_prefix_of(name) || meets_later(all, name)) continue;
    (all.has_extension_of(name) ? openers : harmless).push_back(token);
  }
  std::vector<Part> options = {composition::tokens(harmless)};
  for (const TokenId opener : openers) {
    spend(markers.size() + harmless.size());
    const std::string& name = names_.at(opener);
    Departures texts{{}, first_characters(markers)};
    for (const std::string& marker : markers) {
      if (marker.starts_with(name)) texts.rests.push_back(marker.substr(name.size()));
    }
    const PrefixSet rests({texts.rests.begin(), texts.rests.end()});
    std::vector<TokenId> others = harmless;
    std::erase_if(others, [&](TokenId token) { return meets(rests, names_.at(token)); });
    const Part next = composition::choice(
        {composition::language(std::move(texts)), composition::tokens(std::move(others))});
    options.push_back(composition::sequence({composition::tokens({opener}), next}));
  }
  return composition::choice(std::move(options));
}

Part TagControls::other_than(std::vector<TokenId> excluded) const {
  sort_distinct(excluded);
  std::vector<TokenId> others;
  for (const auto& entry : names_) {
    if (!std::ranges::binary_search(excluded, entry.first)) others.push_back(entry.first);
  }
  return composition::tokens(std::move(others));
}

}  // namespace guideway::agent

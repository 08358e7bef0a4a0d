#include "frontend/schema/reader/approximations.h"

#include <array>
#include <utility>

#include "frontend/schema/formats.h"
#include "frontend/schema/reader/overlap.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Kind = Predicate::Kind;
using Twins = std::unordered_map<const Predicate*, const Predicate*>;

// The types of the values for which a term depends on an inner one that is in doubt for `inner`.
Types doubt_through(const Predicate& term, Types inner) {
  switch (term.kind) {
    case Kind::string:
      return type_bit(json::Kind::string);
    case Kind::properties:
    case Kind::members:
      return type_bit(json::Kind::object);
    case Kind::items:
    case Kind::contains:
      return type_bit(json::Kind::array);
    default:
      return inner;
  }
}

// Gives a twin to each term that lies between a negating term and an approximation.
class Orientation {
 public:
  Orientation(Terms& terms, Twins& twins, const regular::Expr* anything)
      : terms_(terms), twins_(twins), anything_(anything) {}

  void run() {
    std::vector<const Predicate*> doubtful = find_doubtful();
    if (split_ambivalent_terms()) doubtful = find_doubtful();
    std::vector<Predicate*> copies;
    for (const Predicate* term : doubtful) {
      copies.push_back(terms_.make(*twin_of(term)));
      twins_[term] = copies.back();
    }
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      // The twin of a negation negates the plain term. No term was made const.
      bool flips = negates_inner(*doubtful[i]);
      point_to_twins(flips ? const_cast<Predicate&>(*doubtful[i]) : *copies[i]);
    }
  }

 private:
  struct Entry {
    std::vector<const Predicate*> users;
    Types doubt = 0;  // The types of value for which the term is not exact.
  };

  static bool negates_inner(const Predicate& term) {
    return term.kind == Kind::negation || (term.kind == Kind::contains && term.max != kNoLimit);
  }

  const Predicate* twin_of(const Predicate* term) const {
    auto found = twins_.find(term);
    return found != twins_.end() ? found->second : term;
  }

  Types doubt_of(const Predicate* term) const {
    auto found = entries_.find(term);
    return found != entries_.end() ? found->second.doubt : 0;
  }

  // Fills entries_ for all that negating terms can reach, and returns those terms.
  std::vector<const Predicate*> explore() {
    entries_.clear();
    std::vector<const Predicate*> reached;
    auto reach = [&](const Predicate* term, const Predicate* user) {
      spend(4);
      auto [entry, is_new] = entries_.try_emplace(term);
      if (user != nullptr) entry->second.users.push_back(user);
      if (is_new) reached.push_back(term);
    };
    for (const Predicate* term : terms_.negating()) reach(term, nullptr);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const Predicate* term = reached[i];
      for (const Predicate* part : term->parts) reach(part, term);
      for (const Property& property : term->properties) reach(property.value, term);
      if (term->value != nullptr) reach(term->value, term);
    }
    return reached;
  }

  std::vector<const Predicate*> find_doubtful() {
    std::vector<const Predicate*> doubtful;
    std::vector<const Predicate*> changed;
    auto raise = [&](const Predicate* term, Types inner) {
      Types& doubt = entries_[term].doubt;
      Types raised = doubt | doubt_through(*term, inner);
      if (doubt == 0) doubtful.push_back(term);
      if (std::exchange(doubt, raised) != raised) changed.push_back(term);
    };
    for (const Predicate* term : explore()) {
      if (twins_.contains(term)) raise(term, kAllTypes);
    }
    while (!changed.empty()) {
      const Entry& entry = entries_[changed.back()];
      changed.pop_back();
      for (const Predicate* user : entry.users) raise(user, entry.doubt);
    }
    return doubtful;
  }

  // `one`, and `contains` with two bounds, both assert and negate what is inside them.
  // Returns whether any had to be rewritten.
  bool split_ambivalent_terms() {
    std::vector<Predicate*> negating(terms_.negating().begin(), terms_.negating().end());
    Overlaps overlaps(terms_.never(), anything_);
    std::vector<std::pair<Predicate*, Predicate>> rewrites;
    for (Predicate* term : negating) {
      if (doubt_of(term) == 0) continue;
      if (term->kind == Kind::one && overlaps_in_doubt(*term, overlaps)) {
        rewrites.emplace_back(term, as_alternatives(*term, overlaps));
      } else if (term->kind == Kind::contains && term->min > 0) {
        rewrites.emplace_back(term, as_two_bounds(*term));
      }
    }
    for (const auto& [term, rewritten] : rewrites) *term = rewritten;
    return !rewrites.empty();
  }

  // If not, a part that is in doubt for a value is the only one that can hold, and `one` can stay.
  bool overlaps_in_doubt(const Predicate& one, Overlaps& overlaps) const {
    Types shared = overlaps.shared_types(one.parts);
    for (std::size_t i = 0; i < one.parts.size(); ++i) {
      Types doubt = doubt_of(one.parts[i]) & shared;
      for (std::size_t j = 0; doubt != 0 && j < one.parts.size(); ++j) {
        if (i != j && overlaps.possible(one.parts[i], one.parts[j], doubt)) return true;
      }
    }
    return false;
  }

  Predicate as_alternatives(const Predicate& one, Overlaps& overlaps) {
    std::vector<const Predicate*> negations;
    for (const Predicate* part : one.parts) negations.push_back(terms_.negation(part, one.source));
    std::vector<const Predicate*> alternatives;
    for (std::size_t i = 0; i < one.parts.size(); ++i) {
      std::vector<const Predicate*> parts{one.parts[i]};
      for (std::size_t j = 0; j < one.parts.size(); ++j) {
        if (i != j && overlaps.possible(one.parts[i], one.parts[j], kAllTypes)) {
          parts.push_back(negations[j]);
        }
      }
      alternatives.push_back(terms_.all(parts, one.source));
    }
    return {.kind = Kind::any,
            .written = true,
            .parts = terms_.arena().copy(alternatives),
            .source = one.source};
  }

  Predicate as_two_bounds(const Predicate& contains) {
    Predicate at_least = contains;
    at_least.max = kNoLimit;
    Predicate at_most = contains;
    at_most.min = 0;
    std::array<const Predicate*, 2> parts{terms_.make(at_least), terms_.make(at_most)};
    return {.kind = Kind::all, .parts = terms_.arena().copy(parts), .source = contains.source};
  }

  void point_to_twins(Predicate& term) {
    std::span<const Predicate*> parts = terms_.arena().copy(term.parts);
    for (const Predicate*& part : parts) part = twin_of(part);
    term.parts = parts;
    std::span<Property> properties = terms_.arena().copy(term.properties);
    for (Property& property : properties) property.value = twin_of(property.value);
    term.properties = properties;
    term.value = twin_of(term.value);
  }

  Terms& terms_;
  Twins& twins_;
  const regular::Expr* anything_;
  std::unordered_map<const Predicate*, Entry> entries_;
};

}  // namespace

const Predicate* Approximations::unknown() {
  if (unknown_ == nullptr) {
    unknown_ = terms_.make({.kind = Kind::all});
    twins_[unknown_] = terms_.never();
  }
  return unknown_;
}

void Approximations::add(const Predicate* term, const regular::Expr* negated_language) {
  if (negated_language == term->language) return;
  Predicate* twin = terms_.make(*term);
  twin->language = negated_language;
  twins_[term] = twin;
}

void Approximations::add_format(const Predicate* term, const regular::Expr* exact,
                                std::string_view name) {
  formats_.push_back({term, exact, name});
}

void Approximations::add_twins_of_formats() {
  for (const auto& [term, exact, name] : std::exchange(formats_, {})) {
    add(term, expressions_.both(exact, format_superset(expressions_, name)));
  }
}

const Predicate* Approximations::when_negated(const Predicate* term) {
  add_twins_of_formats();
  auto found = twins_.find(term);
  return found != twins_.end() ? found->second : term;
}

void Approximations::orient() {
  if (terms_.negating().empty()) return;
  add_twins_of_formats();
  if (!twins_.empty()) Orientation(terms_, twins_, expressions_.anything()).run();
}

}  // namespace guideway::schema::reader

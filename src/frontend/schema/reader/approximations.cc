#include "frontend/schema/reader/approximations.h"

#include <array>
#include <utility>

#include "frontend/schema/formats.h"
#include "frontend/schema/reader/overlap.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Kind = Predicate::Kind;
using Duals = std::unordered_map<const Predicate*, const Predicate*>;

// The types of value for which a predicate is inexact, if one inside it is inexact for `inner`.
Types inexact_through(const Predicate& predicate, Types inner) {
  switch (predicate.kind) {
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

// Gives a dual to each predicate that lies between a negating predicate and an approximation: a
// copy whose parts are the duals of the original's. A negation is the other way round, and gets the
// duals itself while its copy keeps the originals.
class PolarityPass {
 public:
  PolarityPass(PredicateFactory& factory, Duals& duals, const regular::Expr* anything)
      : factory_(factory), duals_(duals), anything_(anything) {}

  void run() {
    std::vector<const Predicate*> affected = find_affected();
    if (split_mixed_polarity()) affected = find_affected();
    std::vector<Predicate*> copies;
    for (const Predicate* predicate : affected) {
      copies.push_back(factory_.make(*dual_of(predicate)));
      duals_[predicate] = copies.back();
    }
    for (std::size_t i = 0; i < affected.size(); ++i) {
      // The cast is sound because PredicateFactory makes no predicate const.
      bool flips = negates_inner(*affected[i]);
      point_to_duals(flips ? const_cast<Predicate&>(*affected[i]) : *copies[i]);
    }
  }

 private:
  struct Entry {
    std::vector<const Predicate*> users;
    Types inexact = 0;  // The types of value for which the predicate is not exact.
  };

  static bool negates_inner(const Predicate& predicate) {
    return predicate.kind == Kind::negation ||
           (predicate.kind == Kind::contains && predicate.max != kNoLimit);
  }

  const Predicate* dual_of(const Predicate* predicate) const {
    auto found = duals_.find(predicate);
    return found != duals_.end() ? found->second : predicate;
  }

  Types inexact_types(const Predicate* predicate) const {
    auto found = entries_.find(predicate);
    return found != entries_.end() ? found->second.inexact : 0;
  }

  // Fills entries_ for all that negating predicates can reach, and returns those predicates.
  std::vector<const Predicate*> explore() {
    entries_.clear();
    std::vector<const Predicate*> reached;
    auto reach = [&](const Predicate* predicate, const Predicate* user) {
      spend(4);
      auto [entry, is_new] = entries_.try_emplace(predicate);
      if (user != nullptr) entry->second.users.push_back(user);
      if (is_new) reached.push_back(predicate);
    };
    for (const Predicate* predicate : factory_.negating()) reach(predicate, nullptr);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const Predicate* predicate = reached[i];
      for (const Predicate* part : predicate->parts) reach(part, predicate);
      for (const Property& property : predicate->properties) reach(property.value, predicate);
      if (predicate->value != nullptr) reach(predicate->value, predicate);
    }
    return reached;
  }

  // The predicates that are inexact and that a negating one can reach, by propagation from the
  // approximations up to their users.
  std::vector<const Predicate*> find_affected() {
    std::vector<const Predicate*> affected;
    std::vector<const Predicate*> changed;
    auto raise = [&](const Predicate* predicate, Types inner) {
      Types& inexact = entries_[predicate].inexact;
      Types raised = inexact | inexact_through(*predicate, inner);
      if (inexact == 0) affected.push_back(predicate);
      if (std::exchange(inexact, raised) != raised) changed.push_back(predicate);
    };
    for (const Predicate* predicate : explore()) {
      if (duals_.contains(predicate)) raise(predicate, kAllTypes);
    }
    while (!changed.empty()) {
      const Entry& entry = entries_[changed.back()];
      changed.pop_back();
      for (const Predicate* user : entry.users) raise(user, entry.inexact);
    }
    return affected;
  }

  // `one`, and `contains` with two bounds, both assert and negate what is inside them. Where that
  // is inexact, this rewrites them so that each use has one polarity, and returns whether it did.
  bool split_mixed_polarity() {
    std::vector<Predicate*> negating(factory_.negating().begin(), factory_.negating().end());
    Overlaps overlaps(factory_.never(), anything_);
    std::vector<std::pair<Predicate*, Predicate>> rewrites;
    for (Predicate* predicate : negating) {
      if (inexact_types(predicate) == 0) continue;
      if (predicate->kind == Kind::one && overlaps_where_inexact(*predicate, overlaps)) {
        rewrites.emplace_back(predicate, as_alternatives(*predicate, overlaps));
      } else if (predicate->kind == Kind::contains && predicate->min > 0) {
        rewrites.emplace_back(predicate, as_two_bounds(*predicate));
      }
    }
    for (const auto& [predicate, rewritten] : rewrites) *predicate = rewritten;
    return !rewrites.empty();
  }

  // Whether a part may hold together with another for a value for which it is inexact. If not, no
  // inexact part is ever negated in effect, and `one` can stay as it is.
  bool overlaps_where_inexact(const Predicate& one, Overlaps& overlaps) const {
    Types shared = overlaps.shared_types(one.parts);
    for (std::size_t i = 0; i < one.parts.size(); ++i) {
      Types inexact = inexact_types(one.parts[i]) & shared;
      for (std::size_t j = 0; inexact != 0 && j < one.parts.size(); ++j) {
        if (i != j && overlaps.possible(one.parts[i], one.parts[j], inexact)) return true;
      }
    }
    return false;
  }

  Predicate as_alternatives(const Predicate& one, Overlaps& overlaps) {
    std::vector<const Predicate*> negations;
    for (const Predicate* part : one.parts)
      negations.push_back(factory_.negation(part, one.source));
    std::vector<const Predicate*> alternatives;
    for (std::size_t i = 0; i < one.parts.size(); ++i) {
      std::vector<const Predicate*> parts{one.parts[i]};
      for (std::size_t j = 0; j < one.parts.size(); ++j) {
        if (i != j && overlaps.possible(one.parts[i], one.parts[j], kAllTypes)) {
          parts.push_back(negations[j]);
        }
      }
      alternatives.push_back(factory_.all(parts, one.source));
    }
    return {.kind = Kind::any,
            .written = true,
            .parts = factory_.arena().copy(alternatives),
            .source = one.source};
  }

  Predicate as_two_bounds(const Predicate& contains) {
    Predicate at_least = contains;
    at_least.max = kNoLimit;
    Predicate at_most = contains;
    at_most.min = 0;
    std::array<const Predicate*, 2> parts{factory_.make(at_least), factory_.make(at_most)};
    return {.kind = Kind::all, .parts = factory_.arena().copy(parts), .source = contains.source};
  }

  void point_to_duals(Predicate& predicate) {
    std::span<const Predicate*> parts = factory_.arena().copy(predicate.parts);
    for (const Predicate*& part : parts) part = dual_of(part);
    predicate.parts = parts;
    std::span<Property> properties = factory_.arena().copy(predicate.properties);
    for (Property& property : properties) property.value = dual_of(property.value);
    predicate.properties = properties;
    predicate.value = dual_of(predicate.value);
  }

  PredicateFactory& factory_;
  Duals& duals_;
  const regular::Expr* anything_;
  std::unordered_map<const Predicate*, Entry> entries_;
};

}  // namespace

const Predicate* Approximations::unknown() {
  if (unknown_ == nullptr) {
    unknown_ = factory_.make({.kind = Kind::all});
    duals_[unknown_] = factory_.never();
  }
  return unknown_;
}

void Approximations::add(const Predicate* predicate, const regular::Expr* negated_language) {
  if (negated_language == predicate->language) return;
  Predicate* dual = factory_.make(*predicate);
  dual->language = negated_language;
  duals_[predicate] = dual;
}

void Approximations::add_format(const Predicate* predicate, const regular::Expr* exact,
                                std::string_view name) {
  formats_.push_back({predicate, exact, name});
}

void Approximations::add_duals_of_formats() {
  for (const auto& [predicate, exact, name] : std::exchange(formats_, {})) {
    add(predicate, expressions_.both(exact, format_superset(expressions_, name)));
  }
}

const Predicate* Approximations::when_negated(const Predicate* predicate) {
  add_duals_of_formats();
  auto found = duals_.find(predicate);
  return found != duals_.end() ? found->second : predicate;
}

void Approximations::apply_polarity() {
  if (factory_.negating().empty()) return;
  add_duals_of_formats();
  if (!duals_.empty()) PolarityPass(factory_, duals_, expressions_.anything()).run();
}

}  // namespace guideway::schema::reader

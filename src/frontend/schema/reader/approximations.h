#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/schema/reader/terms.h"
#include "regular/store.h"

namespace guideway::schema::reader {

// Some terms only approximate their keyword, and must err to one side: a format's language to fewer
// strings, and what a lenient read leaves out to more values. Under negation they must err the
// other way, so each has a twin that stands in for it there.
class Approximations {
 public:
  Approximations(Terms& terms, regular::Store& expressions)
      : terms_(terms), expressions_(expressions) {}

  // True, with a twin that is false.
  const Predicate* unknown();

  // The twin is the same term with another language.
  void add(const Predicate* term, const regular::Expr* negated_language);

  // For a string term whose language is the format's within `exact`.
  void add_format(const Predicate* term, const regular::Expr* exact, std::string_view name);

  // The term's twin, or else the term.
  const Predicate* when_negated(const Predicate* term);

  // Rewrites the finished terms in place, so that twins stand wherever they are negated.
  void orient();

 private:
  struct Format {
    const Predicate* term;
    const regular::Expr* exact;
    std::string_view name;
  };

  // Most schemas negate nothing, so the twins of formats are made late.
  void add_twins_of_formats();

  Terms& terms_;
  regular::Store& expressions_;
  const Predicate* unknown_ = nullptr;
  std::vector<Format> formats_;
  std::unordered_map<const Predicate*, const Predicate*> twins_;
};

}  // namespace guideway::schema::reader

#include "frontend/schema/reader/string_language.h"

#include <vector>

#include "support/work.h"

namespace guideway::schema::reader {

using Kind = Predicate::Kind;
using regular::Expr;

const Expr* StringLanguages::of(const Predicate* predicate, bool negated) {
  Nested nested;
  spend();
  auto& known = known_[negated ? 1 : 0];
  if (auto found = known.find(predicate); found != known.end()) return found->second;
  const Expr* language =
      compute(negated ? approximations_.when_negated(predicate) : predicate, negated);
  return known[predicate] = language;
}

const Expr* StringLanguages::compute(const Predicate* predicate, bool negated) {
  std::vector<const Expr*> options;
  switch (predicate->kind) {
    case Kind::all: {
      const Expr* common = expressions_.anything();
      for (const Predicate* part : predicate->parts)
        common = expressions_.both(common, of(part, negated));
      return common;
    }
    case Kind::any:
      for (const Predicate* part : predicate->parts) options.push_back(of(part, negated));
      return expressions_.either(options);
    case Kind::one:
      return exactly_one(predicate, negated);
    case Kind::negation:
      return expressions_.complement(of(predicate->parts.front(), !negated));
    case Kind::types:
      return (predicate->types & type_bit(json::Kind::string)) != 0 ? expressions_.anything()
                                                                    : expressions_.nothing();
    case Kind::values:
      for (const json::Value& value : predicate->values) {
        if (value.kind == json::Kind::string) options.push_back(expressions_.literal(value.text()));
      }
      return expressions_.either(options);
    case Kind::string:
      return predicate->language;
    default:
      return expressions_.anything();
  }
}

const Expr* StringLanguages::exactly_one(const Predicate* predicate, bool negated) {
  const Expr* none = expressions_.anything();
  const Expr* one = expressions_.nothing();
  for (const Predicate* part : predicate->parts) {
    const Expr* fails = expressions_.complement(of(part, !negated));
    const Expr* first = expressions_.both(none, of(part, negated));
    one = expressions_.either(expressions_.both(one, fails), first);
    none = expressions_.both(none, fails);
  }
  return one;
}

}  // namespace guideway::schema::reader
